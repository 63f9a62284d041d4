"""Exponential random graph models (ERGMs): sampling and estimation."""
