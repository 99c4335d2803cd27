"""One module for each benchmark, named for its ratio, with a `measure` that returns a `Comparison`."""
