"""Numerical routines that several subjects share. They take arrays, and no network or result."""
