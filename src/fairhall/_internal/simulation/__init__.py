"""What simulated players are made of. Each game has its own, which plays through the public API."""
