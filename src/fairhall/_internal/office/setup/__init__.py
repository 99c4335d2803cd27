"""A new installation: its founders, or the demo's venues and staff."""
