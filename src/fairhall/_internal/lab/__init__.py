"""Simulations, statistics and charts. All but `sheet` need the `lab` extra, and the server loads none."""
