"""A hall's sessions: planning them, putting their games on sale, ending them, and their reports."""
