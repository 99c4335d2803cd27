"""Making and opening an installation: the private cluster, migrations, and what a database must be to serve."""
