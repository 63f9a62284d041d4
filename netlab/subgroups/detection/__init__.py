"""Community detection methods."""
