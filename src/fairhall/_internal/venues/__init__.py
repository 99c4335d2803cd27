"""Halls and retailers, with their staff, devices, tills and hours."""
