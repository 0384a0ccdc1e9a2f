"""Pixels that carry their layout."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from fastseg._arrays import Array, Mask


@dataclass(frozen=True, eq=False)
class Image:
    """Pixels with their channel axis, spacing and mask. Accepted wherever an image is.

    Attributes
    ----------
    pixels : array
    channel_axis : int or None
        The axis of the channels; None if there is none.
    spacing : sequence of float, optional
        The distance between pixels along each spatial axis.
    mask : bool array of the spatial shape, optional
        True where a pixel is valid. A function's own ``mask=`` narrows it further.
    is_color : bool
        False if the channels are never to be taken for RGB, as those of :func:`pixel_features`.
    """

    pixels: Array
    channel_axis: int | None
    spacing: Sequence[float] | None = None
    mask: Mask | None = None
    is_color: bool = True

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Array:
        return np.array(self.pixels, dtype) if copy else np.asarray(self.pixels, dtype)
