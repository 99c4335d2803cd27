"""Simulations, statistics and charts. They need the `lab` extra, and the server never loads them."""
