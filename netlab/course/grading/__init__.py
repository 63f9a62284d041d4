"""nbgrader courses and generated problem sets."""
