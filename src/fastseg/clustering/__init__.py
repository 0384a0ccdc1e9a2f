"""Clustering of pixels, and the regions that it gives."""
