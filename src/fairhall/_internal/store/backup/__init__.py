"""Backups: the file that `fairhall backup` writes, the sets that the private cluster keeps by itself, and the way back
out of each. docs/operating/recovery.md gives the formats."""
