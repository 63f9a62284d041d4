"""The built-in explorers, by topic."""
