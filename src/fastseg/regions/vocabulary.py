"""Each pixel as one of a few words, learnt from the image itself: a colour, or a texton."""

import itertools
from typing import Any

import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Floats, Mask
from fastseg._image import Image
from fastseg._sampling import sample_indices
from fastseg.clustering.kmeans import kmeans
from fastseg.filters.planes import smooth_inside
from fastseg.regions.appearance import Appearance

WORDS = 32
_TEXTON_SCALES = (0.7, 1.4)
_SAMPLE_SIZE = 2048


def _quantize(planes: Floats, mask: Mask | None, rng: Any, workers: int) -> NDArray[np.int32]:
    """-1 outside the mask."""
    sample = planes.reshape(len(planes), -1)[:, sample_indices(planes[0].size, mask, _SAMPLE_SIZE)]
    fitted = kmeans(Image(sample, 0), WORDS, n_init=1, max_iter=0, rng=rng, workers=workers)
    return fitted.predict(Image(planes, 0, mask=mask), workers=workers)


def color_words(look: Appearance, rng: Any, workers: int) -> NDArray[np.int32]:
    return _quantize(look.with_vivid_chroma(), look.mask, rng, workers)


def _derivatives(plane: Floats, gains: list[float], out: Floats) -> None:
    """All of the first and second order, by central differences times each axis's gain."""
    padded, axes, targets = np.pad(plane, 1, "edge"), np.eye(plane.ndim, dtype=int), iter(out)

    def at(offset: NDArray[np.int64]) -> Floats:
        return padded[tuple(map(slice, 1 + offset, 1 + offset + plane.shape, strict=True))]

    for axis, gain in zip(axes, gains, strict=True):
        np.multiply(at(axis) - at(-axis), gain / 2, out=next(targets))
        np.multiply((at(axis) - plane) + (at(-axis) - plane), gain**2, out=next(targets))
    for (a, first), (b, second) in itertools.combinations(zip(axes, gains, strict=True), 2):
        twist = (at(a + b) - at(a - b)) - (at(b - a) - at(-a - b))
        np.multiply(twist, first * second * 2**0.5 / 4, out=next(targets))


def texture_words(look: Appearance, rng: Any, workers: int) -> NDArray[np.int32]:
    """The shapes of the brightness at two scales, with their contrast on a logarithmic scale."""
    ndim = len(look.shape)
    responses = np.empty((len(_TEXTON_SCALES), ndim * (ndim + 3) // 2, *look.shape), np.float32)
    for scale, out in zip(_TEXTON_SCALES, responses, strict=True):
        smoothed = smooth_inside(look.planes[0], look.mask, scale, look.steps, workers)
        _derivatives(smoothed, [scale / step for step in look.steps], out)
    responses = responses.reshape(-1, *look.shape)
    contrast = np.sqrt(np.einsum("f...,f...->...", responses, responses)) + np.float32(1e-3)
    responses *= np.log(1 + contrast) / contrast
    return _quantize(responses, look.mask, rng, workers)
