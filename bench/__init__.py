"""Benchmarks that need peers or public data, and so stay out of the wheel."""
