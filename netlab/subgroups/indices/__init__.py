"""Indices that score and compare partitions."""
