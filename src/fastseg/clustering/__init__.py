"""Clustering of pixels."""
