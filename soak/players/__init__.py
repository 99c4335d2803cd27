"""The clients. Each writes in the journal what it is told, and finishes the round that it is in."""
