"""Automatic checks of answers to exercises."""
