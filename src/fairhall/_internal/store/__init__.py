"""Connections, migrations, the private cluster, keys, retry keys and the event log."""
