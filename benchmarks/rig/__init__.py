"""What the benchmarks share: a real installation, light clients, and pgbench."""
