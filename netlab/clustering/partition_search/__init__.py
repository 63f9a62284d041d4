"""Minimisation of a criterion over partitions, by enumeration, annealing and tabu search."""
