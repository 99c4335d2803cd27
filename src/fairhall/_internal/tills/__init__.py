"""Cash at a venue: tills, their counts, and the safe."""
