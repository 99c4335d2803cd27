"""Staff: their logins, second factors and confirmations, and the one way to ask a second person."""
