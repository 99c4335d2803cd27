"""Run by Alembic, on the connection and in the transaction that `fairhall._internal.store.migrate` opened."""

from alembic import context

context.configure(connection=context.config.attributes["connection"])
context.run_migrations()
