"""Pixel values on their way into the kernels."""
