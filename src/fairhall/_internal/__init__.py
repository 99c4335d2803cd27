"""Private. Anything in here may change in any release."""
