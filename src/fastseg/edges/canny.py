"""Canny's edge detector."""

import functools
import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastseg import _core
from fastseg._arguments import number
from fastseg._arrays import Mask
from fastseg._config import resolve_workers
from fastseg._inputs import ChannelAxis, CheckedImage, ImageLike, SpacingLike, as_image
from fastseg.edges.hysteresis import require_order
from fastseg.filters.gradient import MAX_SIGMA, gradient_magnitude
from fastseg.filters.row_loader import LoadedImage, load_values, without_constant_alpha
from fastseg.filters.statistics import quantile

_LOW_OVER_HIGH = 0.5


class Detector(NamedTuple):
    """A checked image, and thresholds in the loader's units."""

    loaded: LoadedImage
    sigma: float
    low: float
    high: float
    workers: int

    @classmethod
    def of(
        cls,
        image: CheckedImage,
        sigma: float,
        low: float | None,
        high: float | None,
        use_quantiles: bool,
        workers: int,
    ) -> Detector:
        sigma, most = number("sigma", sigma, maximum=MAX_SIGMA), 1 if use_quantiles else math.inf
        low = None if low is None else number("low", low, maximum=most)
        high = None if high is None else number("high", high, maximum=most)
        if low is not None and high is not None:
            require_order(low, high)
        elif use_quantiles and low is None and high is None:
            raise ValueError("use_quantiles needs low, high or both")
        loaded = load_values(without_constant_alpha(image, workers), workers)
        if use_quantiles:
            value_at = cls.quantiles(loaded, sigma, workers)
            low, high = (None if share is None else value_at(share) for share in (low, high))
        else:
            low, high = (None if value is None else value * loaded.unit for value in (low, high))
        if high is None:
            high = (
                cls.automatic_high(loaded, sigma, workers) if low is None else low / _LOW_OVER_HIGH
            )
        return cls(loaded, sigma, high * _LOW_OVER_HIGH if low is None else low, high, workers)

    @staticmethod
    def quantiles(loaded: LoadedImage, sigma: float, workers: int) -> Callable[[float], float]:
        magnitude, mask = gradient_magnitude(loaded, sigma, workers), loaded.image.mask
        return functools.partial(quantile, magnitude.ravel() if mask is None else magnitude[mask])

    @staticmethod
    def automatic_high(loaded: LoadedImage, sigma: float, workers: int) -> float:
        return _core.canny_threshold(loaded.core, sigma, workers)

    def edges(self) -> Mask:
        edges = np.empty(self.loaded.image.shape, bool)
        flat = edges.reshape(-1).view(np.uint8)
        _core.canny(self.loaded.core, self.sigma, self.low, self.high, flat, self.workers)
        return edges


def canny(
    image: ImageLike,
    sigma: float = 1.4,
    *,
    low: float | None = None,
    high: float | None = None,
    use_quantiles: bool = False,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Mask:
    """Find thin, connected edges in an image, or surfaces in a volume.

    Takes the derivative-of-Gaussian gradient, keeps the pixels whose magnitude peaks along it,
    and of those the chains above `low` that reach `high`. Channels are averaged in the structure
    tensor, so two colours of equal brightness have an edge between them. Time is
    O(pixels * sigma).

    Parameters
    ----------
    image : array or Image
    sigma : float
        The Gaussian's deviation in pixels, from 0 to 256.
    low, high : float, optional
        Thresholds on the gradient's magnitude, in the image's values per pixel. A step of height
        ``h`` has a magnitude of about ``0.4 * h / sigma``. By default `high` is passed by a tenth
        of the pixels that are not flat, and is raised for noise and lowered for drawings. If one is
        left out, `low` is half of `high`. :func:`canny_thresholds` tells which are used.
    use_quantiles : bool
        Whether `low` and `high` are instead the shares of the valid pixels that lie below them.
    channel_axis, spacing, mask, workers
        See docs/conventions.md. The mask's outline is not an edge.

    Returns
    -------
    bool array of the image's spatial shape

    References
    ----------
    J. Canny, "A computational approach to edge detection", 1986.

    Examples
    --------
    >>> step = np.zeros((3, 6))
    >>> step[:, 3:] = 1
    >>> fs.canny(step).astype(int)
    array([[0, 0, 1, 0, 0, 0],
           [0, 0, 1, 0, 0, 0],
           [0, 0, 1, 0, 0, 0]])
    """
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    return Detector.of(checked, sigma, low, high, use_quantiles, workers).edges()


def canny_thresholds(
    image: ImageLike,
    sigma: float = 1.4,
    *,
    low: float | None = None,
    high: float | None = None,
    use_quantiles: bool = False,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> tuple[float, float]:
    """Return the ``(low, high)`` that :func:`canny` uses with the same arguments.

    They are in the image's values per pixel, so they can be held fixed over a series of images.

    Examples
    --------
    >>> fs.canny_thresholds([[0, 0, 2, 8, 8]], sigma=0, low=0.5, high=1, use_quantiles=True)
    (1.0, 4.0)
    """
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    found = Detector.of(checked, sigma, low, high, use_quantiles, workers)
    return found.low / found.loaded.unit, found.high / found.loaded.unit
