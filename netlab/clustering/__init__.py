"""Hierarchical clustering, multidimensional scaling and partition search."""
