"""Image files."""

from fastseg.io.read import read_image

__all__ = ["read_image"]
