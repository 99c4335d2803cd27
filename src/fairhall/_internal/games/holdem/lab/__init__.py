"""Pacific Hold'em Poker by simulation."""
