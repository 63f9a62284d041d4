"""Hypothesis strategies that write random networks in other tools' layouts, without netlab."""
