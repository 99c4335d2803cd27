"""Players who are signed in, at a terminal or on the web."""
