"""Measures that judge a segmentation."""

from fastseg.metrics.superpixels import achievable_accuracy

__all__ = ["achievable_accuracy"]
