"""Three nodes play all three games while things break. docs/faults.md has the method."""
