"""Figures as plain data, which both matplotlib and the browser render."""
