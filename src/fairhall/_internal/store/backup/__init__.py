"""Backups: the sealed file, what goes into it, and the way back out. docs/recovery.md gives the format."""
