"""Positional analysis: equivalences, blockmodels and role algebras."""
