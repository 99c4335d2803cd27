"""What releases have offered and stored. `python -m tests.promises` writes these files."""
