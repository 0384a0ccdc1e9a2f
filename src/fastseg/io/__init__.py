"""Image files. The libraries decode and encode; this only maps their answers."""

from fastseg.io.decoded import MAX_PIXELS, ImageFile
from fastseg.io.read import open_zarr, read_image, read_labels, read_seeds
from fastseg.io.write import write_image, write_labels

__all__ = [
    "MAX_PIXELS",
    "ImageFile",
    "open_zarr",
    "read_image",
    "read_labels",
    "read_seeds",
    "write_image",
    "write_labels",
]
