"""Protecting players: limits, self-exclusion, and watching large sums of cash."""
