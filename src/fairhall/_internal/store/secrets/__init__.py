"""The key file, PINs and passwords, and limits on wrong tries."""
