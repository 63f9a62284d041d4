"""Markov chain Monte Carlo: the multi-chain runner, its diagnostics, and Hamiltonian Monte Carlo."""
