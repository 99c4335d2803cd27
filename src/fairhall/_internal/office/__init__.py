"""What spans the games. Each folder is one subject of the back office, with its commands, routes and screens."""
