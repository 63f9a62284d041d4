"""The benchmarks of docs/benchmarks.md, and the scripts that store R's reference values."""
