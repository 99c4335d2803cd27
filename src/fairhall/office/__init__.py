"""What spans the games: closing accounts, the audit, and setting an installation up."""
