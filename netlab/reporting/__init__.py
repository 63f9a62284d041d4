"""Export of results: actor tables, and tables and figures as files."""
