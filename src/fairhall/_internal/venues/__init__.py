"""Halls and retailers, with their devices, hours and games."""
