"""Descriptive statistics of networks, conditional uniform graph tests and diffusion."""
