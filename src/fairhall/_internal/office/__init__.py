"""What spans the games: the close of day, changes, claims, reports, the audit, and setting up."""
