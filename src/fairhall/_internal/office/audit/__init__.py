"""The audit, the hash chain and its checkpoints, and alerts."""
