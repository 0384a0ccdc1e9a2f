"""The derivative-of-Gaussian gradient."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import number
from fastseg._arrays import Array, Floats
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg.filters.row_loader import LoadedImage, load_values, without_constant_alpha

MAX_SIGMA = 256
_FLOAT32_UNITS = (
    2.0**-30,
    2.0**50,
)  # Under these, products of two slopes stay well within float32.


@dataclass(frozen=True, eq=False)
class Gradient:
    """An image's slope, in its values per pixel of the finest axis.

    The arrays are float32, or float64 for values beyond about 1e16 or below 1e-8.

    Attributes
    ----------
    components : (ndim, ...) array
        Along each axis, in NumPy's order.
    magnitude : array
    spacing : tuple of float, optional
    """

    components: Array
    magnitude: Array
    spacing: tuple[float, ...] | None = None

    @cached_property
    def orientation(self) -> Array:
        """``arctan2(d_row, d_column)`` in radians; in a volume, that within each plane."""
        angles: Array = np.arctan2(self.components[-2], self.components[-1])
        return angles


def gradient_magnitude(loaded: LoadedImage, sigma: float, workers: int) -> Floats:
    """In the loader's units."""
    require_memory(4 * math.prod(loaded.image.shape))
    magnitude = np.empty(loaded.image.shape, np.float32)
    _core.gradient(loaded.core, sigma, 1, magnitude.reshape(-1), None, workers)
    return magnitude


def gradient_times(loaded: LoadedImage, sigma: float, gain: float, workers: int) -> Gradient:
    """In the loader's units, times ``gain``."""
    shape = loaded.image.shape
    require_memory(4 * (len(shape) + 1) * math.prod(shape))
    components, magnitude = np.empty((len(shape), *shape), np.float32), np.empty(shape, np.float32)
    rows = components.reshape(len(shape), -1)
    _core.gradient(loaded.core, sigma, gain, magnitude.reshape(-1), rows, workers)
    return Gradient(components, magnitude, loaded.image.spacing)


def gradient_dtype(loaded: LoadedImage) -> type:
    return np.float32 if _FLOAT32_UNITS[0] <= loaded.unit <= _FLOAT32_UNITS[1] else np.float64


def gradient_of(loaded: LoadedImage, sigma: float, workers: int) -> Gradient:
    """In the image's units."""
    if gradient_dtype(loaded) is np.float32:
        return gradient_times(loaded, sigma, 1 / loaded.unit, workers)
    found, unit = gradient_times(loaded, sigma, 1, workers), loaded.unit
    wide = (np.divide(part, unit, dtype=np.float64) for part in (found.components, found.magnitude))
    return Gradient(next(wide), next(wide), found.spacing)


def gradient(
    image: ImageLike,
    sigma: float = 1.4,
    *,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Gradient:
    """Find the slope of an image or a volume, as smoothed by a Gaussian. Time is O(pixels * sigma).

    Several channels are averaged in the structure tensor: the gradient is then the direction of
    their greatest change, turned toward the side on which their sum rises.

    Parameters
    ----------
    image : array or Image
    sigma : float
        In pixels, from 0, which gives central differences, to 256.
    channel_axis, spacing, mask, workers
        See docs/conventions.md. Outside the mask the gradient is 0, and its outline is no edge.

    Returns
    -------
    Gradient
        With ``.components``, ``.magnitude`` and ``.orientation``.

    References
    ----------
    S. Di Zenzo, "A note on the gradient of a multi-image", 1986.

    Examples
    --------
    >>> rows, columns = np.indices((20, 20))
    >>> slope = fs.gradient(3 * rows + 4 * columns)
    >>> slope.components[:, 10, 10].round(3), slope.magnitude[10, 10].round(3).item()
    (array([3., 4.], dtype=float32), 5.0)
    """
    sigma = number("sigma", sigma, maximum=MAX_SIGMA)
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    return gradient_of(
        load_values(without_constant_alpha(checked, workers), workers), sigma, workers
    )
