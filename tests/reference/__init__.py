"""Slow, plain oracles in float64 NumPy and SciPy."""
