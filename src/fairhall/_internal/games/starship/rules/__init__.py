"""Starship Personal Play: one player, up to twenty cards, fixed prizes."""
