"""Stochastic actor-oriented models (SAOMs): simulation and estimation."""
