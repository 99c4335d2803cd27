"""What subcommands are made of: their shared options, input and output."""
