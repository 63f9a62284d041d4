"""Cohesive subgroups: cliques, their relaxations, and nested components."""
