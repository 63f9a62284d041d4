"""Cohesive subgroups, community detection and partition indices."""
