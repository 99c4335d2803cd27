"""Venues, staff and devices from spreadsheets."""
