"""The only code that moves money: double entry, append-only, in cents. A credit is positive."""
