"""Connections to the database: finding its primary, lending them out, and noticing when it fails."""
