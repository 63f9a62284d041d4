"""Readers for tables: edge lists, matrices and survey rosters."""
