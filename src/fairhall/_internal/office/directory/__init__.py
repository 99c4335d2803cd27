"""Managing venues, staff and devices."""
