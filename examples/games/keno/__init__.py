"""Little Keno: pick 3 numbers of 12, and 4 are drawn. README.md walks through it."""
