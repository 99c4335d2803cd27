"""Backups: the file that `fairhall backup` writes, the sets that the private cluster keeps by itself, and the way back
out of each. docs/reference/backup-formats.md gives the formats."""
