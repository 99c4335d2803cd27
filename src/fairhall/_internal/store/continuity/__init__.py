"""Noticing that the database or its clock has gone back or jumped, and holding the system until people have looked."""
