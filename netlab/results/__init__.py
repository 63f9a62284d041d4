"""The result types, and their text and HTML representations."""
