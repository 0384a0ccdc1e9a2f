"""What all formats have in common."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from fastseg._arrays import Array, Mask, Shape
from fastseg._config import require_memory
from fastseg._image import Image

MAX_PIXELS = 2_000_000_000

# What each EXIF orientation asks of the rows and columns: to swap them, and then their steps.
_TURNS = {
    2: (False, 1, -1),
    3: (False, -1, -1),
    4: (False, -1, 1),
    5: (True, 1, 1),
    6: (True, 1, -1),
    7: (True, -1, -1),
    8: (True, -1, 1),
}


class Placement(NamedTuple):
    """Where pixels lie in the world, in the terms of the format that they came from."""

    unit: str | None = None  # Of the spacing.
    geotags: tuple[tuple[Any, ...], ...] = ()
    nifti_header: Any = None


@dataclass(frozen=True, eq=False)
class ImageFile(Image):
    """An :class:`~fastseg.Image` from a file. Pass it to a writer as ``like`` to keep its place.

    Attributes
    ----------
    placement
        The unit of the spacing, and the file's georeference or affine.
    """

    placement: Placement = field(default_factory=Placement)


class Decoded(NamedTuple):
    pixels: Array  # With any channels last, and without alpha.
    has_channels: bool | None  # None if the format does not say.
    alpha: Array | None = None
    valid: Mask | None = None
    palette: Array | None = None  # (n, 3), which the pixels index.
    spacing: tuple[float, ...] | None = None
    is_color: bool = True
    placement: Placement = Placement()
    is_lossy: bool = False

    def upright(self, orientation: Any) -> Decoded:
        if orientation not in _TURNS:
            return self
        swapped, down, across = _TURNS[orientation]
        rows = self.pixels.ndim - 2 - bool(self.has_channels)

        def turn(values: Any) -> Any:
            if values is None:
                return None
            values = values.swapaxes(rows, rows + 1) if swapped else values
            return values[*(slice(None),) * rows, ::down, ::across]

        spacing = self.spacing
        if spacing and swapped:
            spacing = (*spacing[:-2], spacing[-1], spacing[-2])
        pixels, alpha, valid = map(turn, (self.pixels, self.alpha, self.valid))
        return self._replace(pixels=pixels, alpha=alpha, valid=valid, spacing=spacing)


SizeCheck = Callable[[Shape, int], None]


def check_size(max_pixels: float, shape: Shape, bytes_per_pixel: int) -> None:
    if (pixels := math.prod(shape)) > max_pixels:
        raise ValueError(
            f"its {pixels:,} pixels are above the limit of {max_pixels:,.0f}; raise max_pixels"
        )
    require_memory(2 * pixels * bytes_per_pixel)


def usable_spacing(steps: Any) -> tuple[float, ...] | None:
    """Files say 0 or NaN where they do not know."""
    known = np.isfinite(steps).all() and np.min(steps) > 0
    return tuple(map(float, steps)) if known else None
