"""Regression on dyads: logistic, Poisson and QAP."""
