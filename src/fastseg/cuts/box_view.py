"""The pixels in and around a box, at some resolution, and the energy of cutting an object out."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arrays import Mask, Shape, as_array
from fastseg.cuts.contrast import HARD, STEPS_PER_NAT, Contrast, typical_contrast
from fastseg.cuts.mixture_model import MixtureModel
from fastseg.filters.row_loader import LoadedImage
from fastseg.filters.statistics import Sample

type Box = tuple[slice, ...]
OBJECT, BACKGROUND = 0, 1  # The labels of the model.

# Chosen on the GrabCut photographs.
_RING_OVER_SIDE = 0.02
_MIDDLE_COST, _SIDE_COST = -0.4, 0.7  # In nats, for being object there.
_SAMPLE_SIZE = 1024


def as_box(box: ArrayLike, shape: Shape) -> Box:
    """The whole pixels that the box touches. It may reach beyond the image."""
    order = (
        "(top, left, bottom, right)"
        if len(shape) == 2
        else "(front, top, left, back, bottom, right)"
    )
    corners = as_array("box", box)
    if (
        corners.shape != (2 * len(shape),)
        or corners.dtype.kind not in "iuf"
        or np.isnan(corners).any()
    ):
        raise ValueError(f"box must be the numbers {order}, not {box!r}")
    first, last = np.clip(corners.reshape(2, -1).astype(np.float64), 0, shape)
    if (first >= last).any():
        raise ValueError(
            f"box must be {order}, end exclusive, and hold some of the image of shape {shape}; "
            f"not {box!r}"
        )
    return tuple(slice(math.floor(a), math.ceil(b)) for a, b in zip(first, last, strict=True))


def _rim(inside: Mask) -> Mask:
    """The True pixels that have a False axis neighbour."""
    core = inside.copy()
    for axis in range(inside.ndim):
        own, whole = np.moveaxis(core, axis, 0), np.moveaxis(inside, axis, 0)
        own[1:] &= whole[:-1]
        own[:-1] &= whole[1:]
    return inside & ~core


@dataclass(frozen=True, eq=False)
class BoxView:
    loaded: LoadedImage
    region: Box  # Of the whole image, with the steps between the pixels that are taken.
    box: Box
    ties: NDArray[np.int8]  # 1 where a pixel must be object, and -1 where it must be background.
    workers: int

    @classmethod
    def around(cls, box: Box, loaded: LoadedImage, workers: int) -> BoxView:
        """The box with a ring of background."""
        steps, shape = loaded.image.steps, loaded.image.shape
        sides = [(span.stop - span.start) * step for span, step in zip(box, steps, strict=True)]
        ring = max(3.0, _RING_OVER_SIDE * math.prod(sides) ** (1 / len(sides)))
        region, inner = [], []
        for span, step, size in zip(box, steps, shape, strict=True):
            width = math.ceil(ring / step)
            start = max(span.start - width, 0)
            region.append(slice(start, min(span.stop + width, size), 1))
            inner.append(slice(span.start - start, span.stop - start))
        ties = np.full([span.stop - span.start for span in region], -1, np.int8)
        ties[tuple(inner)] = 0
        return cls(loaded.part(tuple(region)), tuple(region), box, ties, workers)

    @property
    def stride(self) -> Shape:
        return tuple(span.step for span in self.region)

    @property
    def valid(self) -> Mask:
        mask = self.loaded.image.mask
        return np.ones(self.ties.shape, bool) if mask is None else mask

    def reduced(self, pixels: int) -> BoxView:
        """About that many of a full view's pixels, with their ties as they now stand."""
        sizes, steps, stride = self.ties.shape, self.loaded.image.steps, [1] * self.ties.ndim
        while self.ties.size > 1.5 * pixels * math.prod(stride):
            long_axes = [axis for axis, size in enumerate(sizes) if size > 8 * stride[axis]]
            finest = min(stride[axis] * steps[axis] for axis in long_axes)
            for axis in long_axes:
                stride[axis] += stride[axis] * steps[axis] < 1.2 * finest
        every = tuple(slice(None, None, step) for step in stride)
        region = tuple(slice(s.start, s.stop, n) for s, n in zip(self.region, stride, strict=True))
        ties = self.ties[every].copy()
        return BoxView(self.loaded.part(every), region, self.box, ties, self.workers)

    def tie(self, points: NDArray[np.int64], ties: NDArray[Any]) -> None:
        """Tie the pixels that stand for some points of the whole image."""
        places = (points - [span.start for span in self.region]) // self.stride
        within = ((places >= 0) & (places < self.ties.shape)).all(axis=1)
        self.ties[tuple(places[within].T)] = ties[within]

    def tie_all_but_outline(self, coarse: BoxView, found: Mask) -> None:
        """Leave free only the pixels within two cells of a coarser result's outline."""
        near = _rim(found) | _rim(~found)
        near |= _rim(~near)
        ties = np.where(near, 0, np.where(found, 1, -1)).astype(np.int8)
        for axis, (step, size) in reversed(
            list(enumerate(zip(coarse.stride, self.ties.shape, strict=True)))
        ):
            ties = ties.take((np.arange(size) + step // 2) // step, axis, mode="clip")
        np.copyto(self.ties, ties, where=self.ties == 0)

    def sample(self) -> Sample:
        return Sample.of(self.loaded, _SAMPLE_SIZE)

    def weights(self, smoothness: float) -> Any:
        # At a stride of s, an area has s**2 times fewer pixels, but its border only s times fewer.
        smoothness /= math.prod(self.stride) ** (1 / len(self.stride))
        return Contrast.of(
            self.loaded, typical_contrast(self.sample()), smoothness, None, self.workers
        ).weights

    def costs(self, model: MixtureModel, label: int) -> NDArray[np.float32]:
        costs = np.empty(self.ties.shape, np.float32)
        model.label_costs(label, self.loaded, costs.reshape(-1))
        return costs

    def terminals(self, model: MixtureModel) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
        """The capacities from the source, which is the object, and to the sink."""
        gain = self.costs(model, BACKGROUND)
        gain -= self.costs(model, OBJECT)
        for axis, (taken, span) in enumerate(zip(self.region, self.box, strict=True)):
            places = np.arange(taken.start, taken.stop, taken.step) + 0.5
            outward = (2 * places - span.start - span.stop) / (span.stop - span.start)
            by_place = (_MIDDLE_COST + 2 * (_SIDE_COST - _MIDDLE_COST) * outward**2) / gain.ndim
            np.moveaxis(gain, axis, -1)[...] -= by_place.astype(np.float32)
        net = np.multiply(gain, STEPS_PER_NAT, out=gain).astype(np.int32)
        np.multiply(self.ties, HARD, out=net, where=self.ties != 0, dtype=np.int32)
        source = np.maximum(net, 0)
        return source, np.subtract(source, net, out=net)
