"""Examples for contributors. They are not part of the wheel."""
