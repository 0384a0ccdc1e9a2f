"""Regions without seeds."""
