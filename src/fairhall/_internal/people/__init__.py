"""People: their IDs and names, the exclusion register, and doubts about who is who."""
