"""HTTP routes, live updates and screens. There is no SQL here, and no rule."""
