"""The explorer that reads an uploaded file."""
