"""Painted colours as labels.

Ink is a pixel's difference from the ground, in premultiplied RGBA. A soft edge only shortens that
vector, and a blend of two inks is shorter than the longer one. So a true colour shows as a peak of
the ink's length, and its soft edge has the same direction.
"""

import colorsys
from collections.abc import Iterator

import numpy as np
import scipy.ndimage
from numpy.typing import NDArray

from fastseg._arrays import Array, Mask
from fastseg.io.decoded import Decoded

_FAINT = 40  # Of 255. Weaker ink is taken for noise, as from JPEG.
_GRAIN = 8  # By which a plain ground may vary.
_LEAST_GROUND = 0.4
_SAME_INK, _SAME_INK_IF_LOSSY = np.cos(np.radians([10, 25]))
_SAME_GREY = 0.8
_MOST_SOFT_COLORS = 24
_REACH = 7  # Of a stroke's halo in a JPEG.


def single_channel(decoded: Decoded) -> Array | None:
    """Indices, or grey values even if they are stored as RGB. None for colours."""
    pixels = decoded.pixels
    if not decoded.has_channels:
        return pixels
    if (pixels == pixels[..., :1]).all():
        return pixels[..., 0]
    if pixels.shape[-1] != 3 or pixels.dtype not in (np.uint8, np.uint16):
        raise ValueError(f"labels cannot be {pixels.shape[-1]} channels of {pixels.dtype}")
    return None


def _premultiplied(decoded: Decoded) -> NDArray[np.uint8]:
    def eight_bits(values: Array) -> Array:
        return values >> 8 if values.dtype == np.uint16 else values

    pixels = decoded.pixels if decoded.palette is None else decoded.palette[decoded.pixels]
    has_channels = decoded.has_channels or decoded.palette is not None
    colors = eight_bits(pixels if has_channels else pixels[..., None])
    rgba = np.full((*colors.shape[:-1], 4), 255, np.uint8)
    if decoded.alpha is not None:
        rgba[..., 3] = eight_bits(decoded.alpha)
        colors = colors * rgba[..., 3:].astype(np.uint16) // 255
    rgba[..., :3] = colors
    return rgba


def _commonest(values: Array) -> Array:
    found, counts = np.unique(values, return_counts=True)
    return found[[counts.argmax()]]


class _Painting:
    def __init__(self, decoded: Decoded) -> None:
        is_lossy = decoded.is_lossy or decoded.palette is not None
        self.same_ink = _SAME_INK_IF_LOSSY if is_lossy else _SAME_INK
        self.rgba = _premultiplied(decoded)
        self.codes = self.rgba.view(np.uint32)[..., 0]
        self.ground = _commonest(self.codes) if self.codes.all() else np.zeros(1, np.uint32)
        self.painted = self.codes != self.ground
        self.ink = self.rgba[self.painted] - self.ground.view(np.uint8).astype(np.float32)
        self.strength = np.zeros(self.codes.shape, np.float32)
        self.strength[self.painted] = np.linalg.norm(self.ink, axis=1)

    def peaks(self, reach: int) -> Mask:
        tops = scipy.ndimage.maximum_filter(self.strength, reach)
        return np.asarray(self.painted & (self.strength >= tops))

    def is_hard(self) -> bool:
        """Whether nearly every colour is there in its own right, and not as an edge or as noise."""
        colors = np.unique(self.codes[self.painted])
        repeated = self.codes[..., 1:] == self.codes[..., :-1]
        if len(colors) > _MOST_SOFT_COLORS and repeated[self.painted[..., 1:]].mean() < 0.5:
            return False
        peaks = self.peaks(3) & (self.strength > _GRAIN)
        return len(np.unique(self.codes[peaks])) >= 0.9 * len(colors)

    def soft_strokes(self) -> Iterator[tuple[Array, Mask]]:
        """Each colour, and its pixels."""
        strength, colors = self.strength[self.painted], self.rgba[self.painted]
        directions = self.ink / strength[:, None]
        free = strength >= _FAINT
        peaks = self.peaks(_REACH)[self.painted]
        for _ in range(_MOST_SOFT_COLORS):
            if not (candidates := free & peaks).any():
                return
            leader = np.where(candidates, strength, 0).argmax()
            alike = free & (directions @ directions[leader] >= self.same_ink)
            free &= ~alike
            inked = np.zeros_like(self.painted)
            inked[self.painted] = alike
            pieces, count = scipy.ndimage.label(inked, np.ones((3,) * inked.ndim))
            tops = np.zeros(count + 1, np.float32)
            np.maximum.at(tops, pieces[self.painted], strength * (alike & peaks))
            top = tops[pieces[self.painted]]
            solid = (top > 0) & (strength >= top / 2)
            # Greys on an opaque ground all have one direction, and differ by their strength.
            is_grey = np.ptp(self.ink[leader, :3]) < _FAINT / 2 and self.ink[leader, 3] == 0
            while solid.any():
                leader = np.where(solid, strength, 0).argmax()
                same = solid & (top >= is_grey * _SAME_GREY * top[leader])
                solid &= ~same
                inked[self.painted] = same
                yield colors[leader], inked.copy()
        raise ValueError(f"it has more than {_MOST_SOFT_COLORS} colours with soft edges")


def _rank(rgba: Array) -> tuple[float, float]:
    """By hue from red, and then greys from white."""
    hue, saturation, value = colorsys.rgb_to_hsv(*(rgba[:3] / max(1, rgba[3])))
    return (hue + 1 / 12) % 1 if saturation * value > 0.15 else 1, -value


def holds_numbers(decoded: Decoded, values: Array) -> bool:
    """Whether grey values or indices are labels on a ground of 0, and not shades of paint."""
    is_paint = values.dtype == np.uint8 or (values.dtype == np.uint16 and values.max() == 65535)
    if decoded.has_channels is None or not is_paint or values.ndim > 2:
        return True
    if decoded.alpha is not None and not decoded.alpha.all():
        if not np.array_equal(decoded.alpha > 0, values > 0):
            return False
    elif decoded.palette is None and values.max() < _FAINT:
        return True
    painting = _Painting(decoded)
    ground = painting.ground.view(np.uint8)[:3]
    if (ground.min() > 255 - _GRAIN or ground.max() < _GRAIN) and values[~painting.painted].any():
        return False
    return (decoded.palette is not None and values.max() < 8) or painting.is_hard()


def number_colors(decoded: Decoded, *, are_strokes: bool) -> NDArray[np.int32]:
    """The ground is 0. Unless they are strokes, only a black, white or clear one is a ground."""
    painting = _Painting(decoded)
    is_hard = painting.is_hard()
    has_ground = np.mean(painting.strength <= _GRAIN) >= _LEAST_GROUND or not painting.ground.any()
    if not is_hard and has_ground:
        labels = np.zeros(painting.codes.shape, np.int32)
        found = sorted(painting.soft_strokes(), key=lambda stroke: _rank(stroke[0]))
        for label, (_, pixels) in enumerate(found, start=1):
            labels[pixels] = label
        return labels
    codes, places = np.unique(painting.codes, return_inverse=True)
    if not is_hard and (are_strokes or len(codes) > painting.codes.size / 16):
        raise ValueError("it is not paint on a plain or transparent ground. Save that layer alone")
    colors = codes.view(np.uint8).reshape(-1, 4)
    is_ground = codes == painting.ground
    if not are_strokes:
        is_black = ~colors[:, :3].any(axis=1)
        is_ground = is_black if is_black.any() else is_ground & (colors == 255).all(axis=1)
    order = sorted(np.flatnonzero(~is_ground), key=lambda index: _rank(colors[index]))
    numbers = np.zeros(len(codes), np.int32)
    numbers[order] = np.arange(len(order)) + 1
    return numbers[places].reshape(painting.codes.shape)
