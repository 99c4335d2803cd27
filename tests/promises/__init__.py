"""The two promises: what the user docs show exists, and what a release stored opens."""
