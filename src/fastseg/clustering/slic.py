"""SLIC superpixels."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import integer, number
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import (
    ChannelAxis,
    CheckedImage,
    ImageLike,
    SpacingLike,
    as_image,
    require_int32_pixels,
)
from fastseg.filters.row_loader import Color, LoadedImage, load_colors
from fastseg.filters.statistics import Sample, channel_ranges, quantile

# Chosen on the BSDS500 training set, and on its true regions under noise.
_CHROMA = 2.0
_QUIET = 6.0  # The typical difference of neighbours, of 100, above which compactness grows with it.
_SAMPLE_SIZE = 512


class Slic(NamedTuple):
    compactness: float  # In the loader's units.
    iterations: int

    @classmethod
    def of(
        cls,
        image: CheckedImage,
        compactness: float,
        max_iter: int,
        color: Color,
        value_range: tuple[float, float] | None,
        workers: int,
    ) -> tuple[LoadedImage, Slic]:
        compactness = number("compactness", compactness, positive=True)
        max_iter = integer("max_iter", max_iter, minimum=0, maximum=1000)
        loaded = load_colors(image, color, value_range, workers, chroma=_CHROMA)
        sample, unit = Sample.of(loaded, _SAMPLE_SIZE), 1.0
        if not loaded.is_converted:
            low, high = channel_ranges(loaded, sample, value_range, workers)
            unit = float(np.sum(high - low)) / 100
        noise = quantile(sample.contrasts, 0.5) * math.sqrt(loaded.channels)
        return loaded, cls(compactness * max(unit, noise / _QUIET), max_iter)

    def labels(self, loaded: LoadedImage, count: int, workers: int) -> NDArray[np.int32]:
        shape = loaded.image.shape
        size = math.prod(shape)
        count, padded = min(count, size), size // shape[-1] * (shape[-1] + 48)
        require_memory(4 * size + 4 * (loaded.channels + 1) * padded * min(1, 32 * count / size))
        labels = np.empty(shape, np.int32)
        _core.slic(loaded.core, {"count": count, **self._asdict()}, labels.reshape(-1), workers)
        return labels


def slic(
    image: ImageLike,
    n_segments: int,
    *,
    compactness: float = 10,
    max_iter: int = 4,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> NDArray[np.int32]:
    """Divide an image into superpixels, or a volume into supervoxels, that follow its edges.

    Clusters pixels by value and position, each around a nearby centre. The ``n_segments`` largest
    connected pieces are kept, and the others join a neighbour. Time is O(pixels).

    Parameters
    ----------
    image : array or Image
    n_segments : int
        The number of regions. Islands of the mask can make it more, and regions of a pixel or
        two fewer.
    compactness : float
        The difference in value, of 100 from dark to bright, that counts as much as lying a whole
        superpixel away. Larger gives more regular shapes. It is raised in step with strong noise.
    max_iter : int
        The centres move this often, on a sample of the pixels.
    color, value_range, channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    int32 array of the image's spatial shape
        Regions count from 1, with 0 outside the mask. Each is connected through axis neighbours.

    References
    ----------
    R. Achanta et al., "SLIC superpixels compared to state-of-the-art superpixel methods", 2012.

    Examples
    --------
    >>> fs.slic([[10, 10, 10, 10, 10, 90, 90, 90]], 2)
    array([[1, 1, 1, 1, 1, 2, 2, 2]], dtype=int32)
    """
    n_segments = integer("n_segments", n_segments, minimum=1)
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    require_int32_pixels(checked.shape)
    loaded, clustering = Slic.of(checked, compactness, max_iter, color, value_range, workers)
    return clustering.labels(loaded, n_segments, workers)
