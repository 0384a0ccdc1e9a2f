"""An image as brightness and colour on one scale, whatever its channels."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arrays import Floats, Mask, Shape, viewed
from fastseg._inputs import CheckedImage, as_map, steps_of
from fastseg._sampling import sample_indices
from fastseg.filters.gradient import gradient_magnitude
from fastseg.filters.normalized import SPAN, intensity_of, load_normalized
from fastseg.filters.planes import shrink, smooth_inside
from fastseg.filters.row_loader import LoadedImage, finite_range
from fastseg.filters.statistics import quantile

_CALM_SHARE, _QUIET_SLOPE, _MOST_SMOOTHING = 0.1, 0.8, 2.0
_LEAST_CHROMA, _CHROMA_GAIN = 1.0, 2.5


def slope(
    planes: Floats, sigma: float, steps: tuple[float, ...], mask: Mask | None, workers: int
) -> Floats:
    """The gradient's magnitude, as the root of the mean square over the planes; 0 of none."""
    if not len(planes):
        return np.zeros(planes.shape[1:], np.float32)
    image = CheckedImage(np.moveaxis(planes, 0, -1), True, 0, steps, mask, is_color=False)
    return gradient_magnitude(LoadedImage(image), sigma / min(steps), workers)


def as_strengths(
    name: str, values: ArrayLike, image: CheckedImage, workers: int
) -> tuple[Floats, CheckedImage]:
    """A copy of a map of boundaries, with 0 where it is not valid; and the image with that mask."""
    if np.shape(viewed(values)) != image.shape:
        raise ValueError(
            f"{name} must have the image's shape without channels, {image.shape}, "
            f"not {np.shape(viewed(values))}"
        )
    given = as_map(name, values, None, image.mask)
    low, high = finite_range(given, workers, name)
    if low < 0 or high > 1e30:
        raise ValueError(f"{name} must be from 0 to 1e30, but reaches {low if low < 0 else high:g}")
    strengths = np.zeros(image.shape, np.float32)
    np.copyto(strengths, given.pixels[..., 0], "unsafe", True if given.mask is None else given.mask)
    return strengths, image._replace(mask=given.mask)


def _invert_opposed(channels: Floats, mask: Mask | None) -> None:
    """Else the mean of channels such as two classes' probabilities would be flat."""
    sample = channels.reshape(len(channels), -1)[:, sample_indices(channels[0].size, mask)]
    if sample.size:
        sample -= sample.mean(axis=1, keepdims=True)
        strongest = sample[np.square(sample).sum(axis=1).argmax()]
        agreement = (sample * strongest).sum(axis=1)
        for index in np.flatnonzero(agreement < -agreement.max() / 4):
            np.subtract(SPAN, channels[index], out=channels[index])


class Appearance(NamedTuple):
    # Brightness, from about 0 to `SPAN`. Then a and b of CIELAB, or each channel's difference from
    # the brightness, or for grey nothing. 0 outside the mask.
    planes: Floats
    mask: Mask | None
    steps: tuple[float, ...]
    unit: float  # How much 1 is in the image's units.

    @classmethod
    def of(
        cls,
        loaded: LoadedImage,
        value_range: tuple[float, float] | None,
        workers: int,
        *,
        exact: bool = False,
    ) -> Appearance:
        """Unless ``exact``, values are rounded, so that any dtype gives the same bits."""
        image = loaded.image
        has_own_brightness = loaded.is_converted or loaded.channels == 1
        planes = np.empty((loaded.channels + (not has_own_brightness), *image.shape), np.float32)
        channels = planes[-loaded.channels :]
        span = load_normalized(loaded, value_range, channels, workers)
        if not (exact or loaded.is_converted):
            np.rint(np.multiply(channels, 64, out=channels), out=channels)
            channels /= 64
        if not has_own_brightness:
            _invert_opposed(channels, image.mask)
            planes[0] = intensity_of(channels, loaded)
            channels -= planes[0]
        if image.mask is not None:
            planes *= image.mask
        return cls(planes, image.mask, image.steps, span / SPAN)

    @property
    def shape(self) -> Shape:
        return self.planes.shape[1:]

    def has_color(self) -> bool:
        return bool(
            np.ptp(self.planes[1:].reshape(-1, self.planes[0].size), axis=1).max(initial=0)
            > _LEAST_CHROMA
        )

    def weights(self) -> Floats:
        return np.ones(self.shape, np.float32) if self.mask is None else self.mask.astype("f4")

    def with_vivid_chroma(self) -> Floats:
        """The planes, with a difference of colour weighted as people see it."""
        weighted = self.planes * np.float32(_CHROMA_GAIN)
        weighted[0] = self.planes[0]
        return weighted

    def quieted(self, workers: int) -> Appearance:
        """Smoothed as much as noise, judged in the calmest parts, calls for. Mostly not at all."""
        slopes = slope(self.planes[:1], 1, self.steps, self.mask, workers).reshape(-1)
        calm = quantile(slopes[sample_indices(slopes.size, self.mask)], _CALM_SHARE)
        sigma = min((calm / _QUIET_SLOPE) ** (2 / len(self.shape)), _MOST_SMOOTHING)
        if sigma < 0.4:
            return self
        smoothed = [smooth_inside(p, self.mask, sigma, self.steps, workers) for p in self.planes]
        return self._replace(planes=np.stack(smoothed) * self.weights())

    def reduced(self, cell: Shape) -> Appearance:
        """The means over cells."""
        if max(cell) == 1:
            return self
        counts, sides = shrink(self.weights(), cell), np.multiply(self.steps, cell)
        planes = shrink(self.planes, cell)
        planes /= np.maximum(counts, 1)
        mask = None if self.mask is None else counts > 0
        return Appearance(planes, mask, steps_of(sides.tolist()), self.unit)
