"""What routes and screens are made of: access, fields, refusals, live events, and the screens' shared parts."""
