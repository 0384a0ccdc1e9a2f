"""How the core's row loader is to read an image: checked, centred, scaled, perhaps as CIELAB."""

import functools
import math
import sys
from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arguments import choice
from fastseg._arrays import (
    Array,
    core_array,
    core_mask,
    first_position,
    three_axes,
)
from fastseg._inputs import CheckedImage, as_table

type Color = Literal["lab", "raw"]

# Values are scaled to span about 2**24: their fourth powers, which the structure tensor needs,
# then stay inside float32 with the most room below.
_SPAN_EXPONENT = 24
_RAW, _LAB, _LUV = range(3)  # As the core numbers them.
_OUTLIER_SHARE = 0.001
_BRIGHT_SHARE, _HOT_OVER_BRIGHT = 0.98, 6
_LEAST_FILL_VALUE = 1e16  # Such as 1e20 or 3.4e38. Beside one, ordinary values would be lost.
_MAX_REACH_OVER_SPREAD = 1e12  # Beyond it, squared differences leave the range of float32.


def _fill_value_error(low: float, high: float, spread: float) -> ValueError:
    return ValueError(
        f"the values reach from {low:g} to {high:g}, too far for typical differences of "
        f"{spread:g}. If the farthest stand for missing data, leave them out with mask="
    )


class _Reading(NamedTuple):
    """What the core does to a pixel."""

    offset: float = 0.0
    scale: float = 1.0
    color: int = _RAW
    chroma: float = 1.0

    def of(self, image: CheckedImage) -> _core.Pixels:
        pixels, spacing = core_array(image.pixels, channels=True), three_axes(image.steps, 1.0)
        return _core.Pixels(pixels, core_mask(image.mask), spacing, *self)


_AS_GIVEN = _Reading()


class LoadedImage:
    """An image for the kernels, which see ``(value - offset) * unit``, or CIELAB on that scale."""

    def __init__(
        self, image: CheckedImage, reading: _Reading = _AS_GIVEN, removed: float = 0.0
    ) -> None:
        """``removed`` has already been taken off the image's pixels."""
        self.image, self._reading, self._removed = image, reading, removed
        self.channels, self._is_at_hand = image.channels, isinstance(image.pixels, np.ndarray)
        if self._is_at_hand:
            self.core = reading.of(image)
        self.is_converted = reading.color != _RAW  # From sRGB, with lightness from 0 to 100.
        self.offset = removed + reading.offset
        self.unit = reading.scale * (100 if self.is_converted else 1)

    def reader(self) -> Callable[[CheckedImage], LoadedImage]:
        """Reads other pixels in the same way. It pickles."""
        return functools.partial(LoadedImage, reading=self._reading, removed=self._removed)

    def part(self, where: tuple[slice, ...]) -> LoadedImage:
        """Some of the pixels, read in the same way."""
        return LoadedImage(self.image.part(where), self._reading, self._removed)

    def require_no_fill_values(self, spread: float, workers: int) -> None:
        """Refuse values that dwarf ``spread``, the typical difference as loaded, unless it is 0."""
        if 0 < spread < 2.0**_SPAN_EXPONENT / _MAX_REACH_OVER_SPREAD:
            raise _fill_value_error(*finite_range(self.image, workers), spread / self.unit)

    def values_at(self, indices: NDArray[np.int64]) -> NDArray[np.float32]:
        """The loaded values of the pixels with these flat indices, one row each."""
        if len(indices) and not self._is_at_hand:
            fetched = self.reader()(as_table(self.image.values_at(indices)))
            return fetched.values_at(np.arange(len(indices)))
        values = np.empty((len(indices), self.channels), np.float32)
        if len(indices):
            _core.load_points(self.core, indices, values)
        return values

    def planes(self, out: NDArray[np.float32], workers: int) -> NDArray[np.float32]:
        """Fill a contiguous (channels, *shape) array with the loaded values; 0 outside the mask."""
        _core.load_planes(self.core, out.reshape(-1), workers)
        return out


def without_constant_alpha(image: CheckedImage, workers: int) -> CheckedImage:
    """Drop a fourth channel that is constant, so that opaque RGBA equals RGB."""
    if image.channels != 4:
        return image
    alpha = image._replace(pixels=image.pixels[..., 3:]).value_range(workers)
    if alpha.low != alpha.high or alpha.has_nan or alpha.has_infinity:
        return image
    return image._replace(pixels=image.pixels[..., :3])


def finite_range(image: CheckedImage, workers: int, name: str = "image") -> tuple[float, float]:
    found = image.value_range(workers)
    if found.has_nan or found.has_infinity or found.low == -math.inf:
        position = first_position(~np.isfinite(image.pixels).all(axis=-1), image.mask)
        raise ValueError(
            f"{name} has NaN or infinity at {position}. Leave such pixels out with mask=, which is "
            "True where it is finite"
        )
    return (found.low, found.high) if found.low <= found.high else (0.0, 0.0)


def unscaled(values: Array, unit: float, offset: Array | float = 0.0) -> NDArray[np.float64]:
    """Back in the image's units. Rounding to float32 may have passed the greatest float64."""
    with np.errstate(over="ignore"):
        wide = np.asarray(values, np.float64) / unit + offset
    return wide.clip(-sys.float_info.max, sys.float_info.max, out=wide)


def load_values(image: CheckedImage, workers: int, beside: Array | None = None) -> LoadedImage:
    """Load the values as given, but for an offset and a power of two that keep float32 precise.

    The scale also suits the values ``beside``, with which the kernels are to compare the image's.
    """
    others = () if beside is None else (float(beside.min()), float(beside.max()))
    if image.pixels.dtype.itemsize <= 2 and all(abs(end) < 2**_SPAN_EXPONENT for end in others):
        return LoadedImage(image)
    ends = (*finite_range(image, workers), *others)
    low, high = min(ends), max(ends)
    reach, removed = max(abs(low), abs(high)), 0.0
    if image.pixels.dtype.kind != "f" and reach >= 2**53 > high - low:
        # The loader subtracts in float64, which would already have rounded these integers.
        valid = True if image.mask is None else image.mask[..., None]
        least = np.asarray(np.where(valid, image.pixels, np.iinfo(image.pixels.dtype).max).min())
        image, removed = image._replace(pixels=image.pixels - least), float(least)
        ends = (*finite_range(image, workers), *(end - removed for end in others))
        low, high = min(ends), max(ends)
        reach = max(abs(low), abs(high))
    if reach > _LEAST_FILL_VALUE:
        sample = image.values_at(image.sample_indices(256))
        ordinary = np.abs(sample[np.abs(sample) < reach / _LEAST_FILL_VALUE])
        if np.count_nonzero(ordinary) > sample.size / 10:
            raise _fill_value_error(low, high, float(ordinary.max()))
    offset = low if high - low < reach / 2 else 0.0
    exponent = math.frexp(high - low if offset else reach)[1]
    scale = math.ldexp(1.0, min(_SPAN_EXPONENT - exponent, 1023))
    return LoadedImage(image, _Reading(offset, scale), removed)


def _black_and_white(image: CheckedImage, low: float, high: float) -> tuple[float, float]:
    """The values that stand for black and white, unmoved by a few outliers."""
    if low > 0.99 * high > 0:  # So far from 0 that the picture would be lost in rounding.
        return low, high
    sample = image.values_at(image.sample_indices())[:, :3].ravel()
    lit = sample[sample != 0].astype(np.result_type(sample, np.float32))
    lit.sort()
    if lit.size:
        outliers = int(_OUTLIER_SHARE * lit.size)
        # Hot pixels may be more than that share, but lie far beyond the picture's highlights.
        bright = float(lit[int(_BRIGHT_SHARE * lit.size)])
        is_hot = 0 < _HOT_OVER_BRIGHT * bright < float(lit[-1])
        plausible = lit.searchsorted(_HOT_OVER_BRIGHT * bright, "right") if is_hot else lit.size
        black = min(0.0, float(lit[outliers]))
        white = float(lit[min(lit.size - outliers, plausible) - 1])
        if white - black > (high - low) * 2.0**-40:
            return black, white
    return min(0.0, low), high


def load_colors(
    image: CheckedImage,
    color: Color,
    value_range: tuple[float, float] | None,
    workers: int,
    *,
    chroma: float = 1.0,
    luv: bool = False,
) -> LoadedImage:
    """Load an RGB image as CIELAB, with L running from black to white; any other as it is.

    ``chroma`` multiplies a and b. With ``luv``, CIELUV takes the place of CIELAB.
    """
    choice("color", color, ("lab", "raw"))
    if value_range is not None and not (
        np.shape(value_range) == (2,) and 0 < float(value_range[1]) - value_range[0] < math.inf
    ):
        raise ValueError(f"value_range must be (black, white), black lower, not {value_range!r}")
    image = without_constant_alpha(image, workers)
    if color == "raw" or image.channels not in (3, 4) or not image.is_color:
        return load_values(image, workers)
    low, high = finite_range(image, workers)
    black, white = map(
        float, _black_and_white(image, low, high) if value_range is None else value_range
    )
    half_span = white / 2 - black / 2
    if half_span < 1e-300:  # A constant image, or one too faint to divide by.
        return load_values(image, workers)
    if max(high / 2 - black / 2, white / 2 - low / 2) > half_span * 2.0**42:
        raise ValueError(f"value_range {value_range} is far from the image's {(low, high)}")
    return LoadedImage(image, _Reading(black, 0.5 / half_span, _LUV if luv else _LAB, chroma))
