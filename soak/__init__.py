"""Three nodes play all three games while things break. docs/evidence/faults.md has the method."""
