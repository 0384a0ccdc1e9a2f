"""How much brightness, colour and texture change at each pixel, at several scales."""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg._arrays import Floats, Shape
from fastseg.filters.planes import count_cells, enlarge, gaussian_filter, shrink
from fastseg.regions.appearance import Appearance, slope
from fastseg.regions.vocabulary import WORDS, color_words, texture_words

# These bring a clear boundary to about 1 in each cue.
_GAINS = {"brightness": 0.05, "chroma": 2.2, "colours": 22.0, "textons": 22.0}
_SIGMAS = (1, 2)
_SIDES = (4, 8, 16)  # Of the cells of a pyramid.
_FINE_CUES = tuple(f"{kind} {sigma}" for sigma in _SIGMAS for kind in ("brightness", "chroma"))
CUES = (*_FINE_CUES, *(f"{kind} {side}" for side in _SIDES for kind in _GAINS))

_FAINT_CHROMA = 6.0  # Beyond it, differences of chroma count by their ratio.
_FAINT_SLOPE = 0.015
_RARE = 0.01  # A share of a histogram, below which changes count for less.
_RELIEF = {"brightness 1": 1.0, "chroma 1": 0.35, "colours 4": 0.15}


def cell_of_side(side: float, steps: tuple[float, ...]) -> Shape:
    """The extent in pixels that is nearest to a cube."""
    return tuple(max(1, round(side / step)) for step in steps)


def _count_words(words: NDArray[np.int32], cell: Shape, out: Floats) -> None:
    """Add to a plane of cells for each word."""
    axes = np.ix_(*(np.arange(size) // side for size, side in zip(words.shape, cell, strict=True)))
    places = sum(axis * math.prod(out.shape[i + 2 :]) for i, axis in enumerate(axes))
    places = places + words * np.int64(out[0].size)
    np.add.at(out.reshape(-1), places[words >= 0], np.float32(1))


def _compress_chroma(chroma: Floats) -> None:
    np.arcsinh(chroma / _FAINT_CHROMA, out=chroma)


def _pyramid_slopes(sums: Floats, sides: tuple[float, ...], workers: int) -> Floats:
    """Histograms are compared by their roots, whose gradient is the local chi-squared distance."""
    means = sums[:-1] / np.maximum(sums[-1], 1e-20)
    kinds, histograms = np.split(means, [1, -2 * WORDS, -WORDS]), means[-2 * WORDS :]
    _compress_chroma(kinds[1])
    np.sqrt(np.add(histograms, _RARE, out=histograms), out=histograms)
    pairs = zip(_GAINS.values(), kinds, strict=True)
    return np.stack([gain * slope(kind, 0.5, sides, None, workers) for gain, kind in pairs])


class LocalContrast(NamedTuple):
    cues: Floats  # A map for each of `CUES`.
    words: tuple[NDArray[np.int32], ...]  # Colours and textons.
    traits: Floats  # How busy the brightness is, the brightness, and the planes of chroma.

    @classmethod
    def of(cls, look: Appearance, rng: Any, workers: int) -> LocalContrast:
        steps, mask, channels = look.steps, look.mask, len(look.planes)
        textons, look = texture_words(look, rng, workers), look.quieted(workers)
        words = color_words(look, rng, workers), textons
        cues = np.empty((len(CUES), *look.shape), np.float32)
        traits = np.concatenate([look.planes[:1], look.planes])
        brightness, chroma = traits[1:2], traits[2:]
        _compress_chroma(chroma)
        for sigma, maps in zip(_SIGMAS, np.split(cues[: len(_FINE_CUES)], 2), strict=True):
            maps[0] = sigma * _GAINS["brightness"] * slope(brightness, sigma, steps, mask, workers)
            maps[1] = sigma * _GAINS["chroma"] * slope(chroma, sigma, steps, mask, workers)

        cell = cell_of_side(_SIDES[0], steps)
        sums = np.zeros((channels + 2 * WORDS + 1, *count_cells(look.shape, cell)), np.float32)
        sums[:channels], sums[-1] = shrink(look.planes, cell), shrink(look.weights(), cell)
        for vocabulary, counts in zip(words, np.split(sums[channels:-1], 2), strict=True):
            _count_words(vocabulary, cell, counts)
        for side, maps in zip(_SIDES, np.split(cues[len(_FINE_CUES) :], len(_SIDES)), strict=True):
            factors = cell_of_side(side, tuple(np.multiply(steps, cell).tolist()))
            cell = tuple(np.multiply(cell, factors).tolist())
            sides = tuple((np.multiply(steps, cell) / side).tolist())
            sums = gaussian_filter(shrink(sums, factors), 1, sides, workers)
            enlarge(_pyramid_slopes(sums, sides, workers), cell, maps, workers)

        np.log(cues[0] + _FAINT_SLOPE, out=traits[0])
        brightness *= _GAINS["brightness"]
        chroma *= math.sqrt(2 / max(2, len(chroma)))
        return cls(cues, words, traits)

    def relief(self) -> Floats:
        """Highest where boundaries are sharpest."""
        return np.asarray(sum(gain * self.cues[CUES.index(name)] for name, gain in _RELIEF.items()))
