"""The run on three Patroni data nodes, whose primary is taken away again and again."""
