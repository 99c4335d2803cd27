"""Players' personal details: the exclusion register's routes, copies of their data, and erasure."""
