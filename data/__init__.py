"""The bundled networks, as CSV files. README.md cites the source of each."""
