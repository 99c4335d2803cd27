"""Players' accounts, and the one gate that every stake passes."""
