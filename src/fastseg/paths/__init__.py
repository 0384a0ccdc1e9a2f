"""Minimal paths over a map of costs."""
