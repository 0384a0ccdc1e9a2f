"""The smallest regions of a hierarchy, and what is known of them."""

import math
from typing import Any, NamedTuple

import numpy as np

from fastseg._arrays import Floats, Mask
from fastseg._config import require_memory
from fastseg._inputs import CheckedImage
from fastseg.clustering.slic import slic
from fastseg.filters.planes import count_cells, smooth_inside
from fastseg.filters.row_loader import Color, load_colors
from fastseg.labels.distance_transform import distance_to_outside
from fastseg.labels.pooling import Mosaic
from fastseg.labels.watershed import label_basins
from fastseg.regions.agglomeration import RegionSums
from fastseg.regions.appearance import Appearance
from fastseg.regions.boundary_strength import measure_mosaic
from fastseg.regions.local_contrast import LocalContrast, cell_of_side

# By default contrast is measured on no more pixels than this, in an image and in a volume.
_MOST_PIXELS = {2: 500_000, 3: 4_500_000}
# The side of the photographs that the weights were fitted on, and its like for a volume.
_TUNED_SIDE = {2: 393.0, 3: 220.0}
_RELIEF_SIGMA = 0.7
_CELLS_PER_SUPERPIXEL = 24
_SPECK_CELLS, _SPECK_SHARE = 20, 1.3e-4


class Leaves(NamedTuple):
    mosaic: Mosaic
    sums: RegionSums
    has_color: bool
    speck: float  # A size too small for a region of its own.


def default_scale(image: CheckedImage, share: float = 1.0) -> int:
    """The least that leaves no more than that share of the usual limit of cells."""
    scale, most = 1, share * _MOST_PIXELS[len(image.shape)]
    while math.prod(count_cells(image.shape, cell_of_side(scale, image.steps))) > most:
        scale += 1 + scale // 16
    return scale


def _basins(relief: Floats, mask: Mask | None, steps: tuple[float, ...], workers: int) -> Mosaic:
    smoothed = smooth_inside(relief, mask, _RELIEF_SIGMA, steps, workers)
    return Mosaic.of(*label_basins(smoothed, mask, steps, workers), steps, workers)


def basins_of_map(strengths: Floats, image: CheckedImage, workers: int) -> Mosaic:
    """Where the map is 0, the ground falls away from its lines, which closes their gaps."""
    distances = distance_to_outside(strengths == 0, image.steps, workers)
    relief = strengths - 1e-3 * np.nan_to_num(distances, posinf=0)
    return _basins(relief, image.mask, image.steps, workers)


def measure_leaves(
    image: CheckedImage,
    mosaic: Mosaic | None,
    scale: int,
    color: Color,
    value_range: tuple[float, float] | None,
    rng: Any,
    workers: int,
) -> Leaves:
    """Without a mosaic: the contrast's basins, or superpixels where those would be in cells."""
    shape, steps, ndim = image.shape, image.steps, len(image.shape)
    cell = tuple(map(min, cell_of_side(scale, steps), shape, strict=True))
    pixels, cells = math.prod(shape), math.prod(count_cells(shape, cell))
    require_memory((4 * image.channels + 20) * pixels + (20 * image.channels + 350) * cells)
    loaded = load_colors(image, color, value_range, workers)
    look = Appearance.of(loaded, value_range, workers).reduced(cell)
    contrast = LocalContrast.of(look, rng, workers)
    if image.mask is not None and look.mask is not None:
        pixels, cells = int(np.count_nonzero(image.mask)), int(np.count_nonzero(look.mask))
    if mosaic is None and max(cell) == 1:
        mosaic = _basins(contrast.relief(), image.mask, steps, workers)
    elif mosaic is None:
        count = -(-cells // _CELLS_PER_SUPERPIXEL)
        labels = slic(
            image.as_public(), count, color=color, value_range=value_range, workers=workers
        )
        labels -= 1
        mosaic = Mosaic.of(labels, int(labels.max()) + 1, steps, workers)
    side = (pixels * min(1, _MOST_PIXELS[ndim] / cells) * math.prod(steps)) ** (1 / ndim)
    sums = measure_mosaic(mosaic, contrast, cell, side / _TUNED_SIDE[ndim])
    speck = float(sums.sizes.sum()) * max(_SPECK_CELLS / cells, _SPECK_SHARE)
    return Leaves(mosaic, sums, look.has_color(), speck)
