"""Finding any account, ticket or round, and telling its history."""
