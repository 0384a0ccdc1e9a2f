"""Cutting an object out of a box."""

import math
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import Progress, as_generator, integer, listener, number
from fastseg._arrays import Array, Floats, Mask
from fastseg._config import require_memory, resolve_workers
from fastseg._inputs import (
    ChannelAxis,
    CheckedImage,
    ImageLike,
    SpacingLike,
    as_image,
    require_int32_pixels,
)
from fastseg.cuts.box_view import BACKGROUND, OBJECT, BoxView, as_box
from fastseg.cuts.contrast import BYTES_PER_PIXEL, MAX_SMOOTHNESS
from fastseg.cuts.graph_cut import graph_cut
from fastseg.cuts.grid_max_flow import GridFlow, grid_max_flow
from fastseg.cuts.mixture_model import MixtureModel
from fastseg.cuts.seeds import Seeds
from fastseg.filters.planes import smooth_inside
from fastseg.filters.row_loader import Color, load_colors
from fastseg.filters.statistics import quantile

_ON_OBJECT, _ON_BACKGROUND = 1, 2  # In seeds.
# The mixtures are learnt on about this many pixels, and the object is free to move on that many.
_LEARNING_PIXELS, _OUTLINE_PIXELS = 20_000, 300_000
# Chosen on the GrabCut photographs.
_SMOOTHNESS = {2: 75.0, 3: 5.0}
_COMPONENTS = 4
_FIRST_SHARE = 0.4  # Of the box, which starts as the object.
_RING_RANK, _FILLED_SHARE = 0.98, 0.7
_SETTLED = 0.02  # The share of the object that may still change in the last iteration.
_COLLAPSE, _RETRIES = 0.6, 4


def _count(where: Array) -> int:
    return int(np.count_nonzero(where))


def _least_like_ring(unlike: Floats, free: Mask) -> Mask:
    """``unlike`` is each pixel's cost as background."""
    threshold = quantile(unlike[free], 1 - _FIRST_SHARE)
    found = free & (unlike > threshold)
    return found if found.any() else free & (unlike >= threshold)


def _unlike_ring(view: BoxView, unlike: Floats, free: Mask) -> Mask:
    """All pixels whose surroundings cost more as background than nearly all of the ring's."""
    ring, image = view.valid & (view.ties < 0), view.loaded.image
    smooth = smooth_inside(unlike, image.mask, 1.5, image.steps, view.workers)
    return free & ring.any() & (smooth > quantile(smooth[ring], _RING_RANK))


class _Cutter:
    """A short border is cheap, so a cut may lose the object. It is then made again, less smooth."""

    def __init__(self, model: MixtureModel, smoothness: float) -> None:
        self._model, self._smoothness, self._retries = model, smoothness, _RETRIES

    def _relented(self, kept: float, expected: float) -> bool:
        if kept >= _COLLAPSE * expected or not self._retries:
            return False
        self._smoothness, self._retries = self._smoothness / 2, self._retries - 1
        return True

    def learn(self, view: BoxView, max_iter: int, progress: Progress | None) -> float:
        """Fit the mixtures and cut, in turns. Returns the share of the view that is object."""
        free, smoothness = view.valid & (view.ties == 0), self._smoothness
        self._model.fit(BACKGROUND)
        unlike = view.costs(self._model, BACKGROUND)
        share = self._iterate(view, free, _least_like_ring(unlike, free), max_iter, progress)
        if self._smoothness < smoothness:
            # An object that fills its box has taught the background its own colours.
            guess = _unlike_ring(view, unlike, free)
            if _count(guess) > _FILLED_SHARE * _count(free):
                self._smoothness, self._retries = smoothness, _RETRIES
                share = self._iterate(view, free, guess, max_iter, progress)
        return share

    def _iterate(
        self, view: BoxView, free: Mask, found: Mask, max_iter: int, progress: Progress | None
    ) -> float:
        model, network = self._model, None
        for done in range(1, max_iter + 1):
            model.fit(OBJECT, np.flatnonzero(found))
            model.fit(BACKGROUND, np.flatnonzero(free & ~found))
            source, sink = view.terminals(model)
            if network:
                network.set_terminals(free, source, sink)
            while True:
                network = network or GridFlow(source, sink, **self._options(view))
                kept = network.solve().source_side & free
                if not self._relented(_count(kept), _count(source[found])):
                    break
                network = None
            changed = _count(kept != found) / max(_count(found), 1)
            found = kept
            if progress:
                progress(done, changed)
            if changed <= _SETTLED or not found.any():
                break
        return float(np.mean(found))

    def cut(self, view: BoxView, expected_share: float) -> Mask:
        terminals = view.terminals(self._model)
        while True:
            found = grid_max_flow(*terminals, **self._options(view)).source_side
            if not self._relented(_count(found), expected_share * found.size):
                return found

    def _options(self, view: BoxView) -> dict[str, Any]:
        capacities, mask = view.weights(self._smoothness), view.loaded.image.mask
        return {"capacities": capacities, "mask": mask, "workers": view.workers}


def _outermost(valid: Mask) -> Mask:
    """The first and the last valid pixel of each line, along each axis that has some between."""
    ends = np.zeros_like(valid)
    for axis in np.flatnonzero(np.greater(valid.shape, 2)).tolist():
        for lines, marks in ((valid, ends), (np.flip(valid, axis), np.flip(ends, axis))):
            np.put_along_axis(marks, lines.argmax(axis, keepdims=True), True, axis)
    return ends & valid


def _examples(view: BoxView) -> list[NDArray[np.int64]]:
    """The pixels that are known to be object, and some that are probably background."""
    valid = view.valid
    background, outermost = valid & (view.ties < 0), _outermost(valid) & (view.ties <= 0)
    if _count(background) < _count(outermost) / 4:  # There is no real ring.
        background |= outermost
    return [np.flatnonzero(valid & (view.ties > 0)), np.flatnonzero(background)]


def _as_seeds(seeds: ArrayLike | None, image: CheckedImage) -> Seeds:
    if seeds is None:
        return Seeds(np.empty(0, np.int32), np.empty(0, np.int64), np.empty(0, np.int32))
    checked = Seeds.of(seeds, image)
    if len(checked.values) and checked.values[-1] > _ON_BACKGROUND:
        raise ValueError(
            f"seeds must be 1 on the object, 2 on the background and 0 elsewhere; it has "
            f"{checked.values[-1]}"
        )
    return checked


def _without_box(image: CheckedImage, seeds: Seeds, **options: Any) -> Mask:
    if _ON_OBJECT not in seeds.values:
        raise ValueError("grabcut needs a box, or seeds with a 1 on the object")
    marks = np.zeros(image.shape, np.int32)
    if _ON_BACKGROUND not in seeds.values:
        marks[_outermost(marks == 0 if image.mask is None else image.mask)] = _ON_BACKGROUND
    marks.flat[seeds.pixels] = seeds.values[seeds.classes]
    if marks.max() < _ON_BACKGROUND:
        raise ValueError("grabcut needs a box, or seeds with a 2 on the background")
    return np.equal(graph_cut(image.as_public(), marks, model="mixture", **options), _ON_OBJECT)


def grabcut(
    image: ImageLike,
    box: ArrayLike | None = None,
    *,
    seeds: ArrayLike | None = None,
    smoothness: float | None = None,
    max_iter: int = 4,
    progress: Progress | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    rng: Any = 0,
    workers: int | None = None,
) -> Mask:
    """Cut an object out of a box around it, from strokes on it, or both.

    Learns Gaussian mixtures of the object's and the background's colours, and cuts between them, in
    turns. The background starts from a ring around the box, and the object from what is least like
    that ring. Time is near-linear in the box's pixels.

    Parameters
    ----------
    image : array or Image
    box : (top, left, bottom, right), optional
        End exclusive, and fairly tight. In a volume, the first corner and then the last. Without
        one, this is :func:`graph_cut` with ``model="mixture"``.
    seeds : int array of the image's spatial shape, optional
        1 on the object, 2 on the background and 0 elsewhere. They always keep their side.
    smoothness : float, optional
        The cost, in nats, of parting two equal neighbours: with a box, 75 in an image and 5 in a
        volume. It is halved, up to four times, while a cut would lose much of the object.
    max_iter : int
        The most rounds of learning and cutting.
    progress : callable, optional
        With a box, called as ``progress(iteration, share of the object that changed)``.
    color, value_range, channel_axis, spacing, mask, rng, workers
        See docs/conventions.md.

    Returns
    -------
    bool array of the image's spatial shape
        True on the object.

    References
    ----------
    C. Rother, V. Kolmogorov and A. Blake, "GrabCut: interactive foreground extraction using
    iterated graph cuts", 2004.

    Examples
    --------
    >>> image = np.pad(np.full((2, 3), 200), 4)
    >>> np.array_equal(fs.grabcut(image, (2, 2, 8, 9)), image > 0)
    True
    """
    max_iter, progress = integer("max_iter", max_iter, minimum=1, maximum=100), listener(progress)
    workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
    shape, strokes = checked.shape, _as_seeds(seeds, checked)
    require_int32_pixels(shape)
    if box is None:
        options = {"color": color, "value_range": value_range, "rng": rng, "workers": workers}
        return _without_box(checked, strokes, smoothness=smoothness, refits=max_iter - 1, **options)
    if smoothness is None:
        smoothness = _SMOOTHNESS[len(shape)]
    smoothness = number("smoothness", smoothness, maximum=MAX_SMOOTHNESS)
    spans = as_box(box, shape)
    require_memory(BYTES_PER_PIXEL * math.prod(span.stop - span.start for span in spans))
    full = BoxView.around(spans, load_colors(checked, color, value_range, workers), workers)
    if not full.valid[full.ties == 0].any():
        raise ValueError(f"mask leaves no pixel in the box {box!r}")
    coarse, middle = full.reduced(_LEARNING_PIXELS), full.reduced(_OUTLINE_PIXELS)
    if not coarse.valid[coarse.ties == 0].any():  # The mask is too fine for it.
        coarse = middle = full
    on_object = strokes.values[strokes.classes] == _ON_OBJECT
    points = np.transpose(np.unravel_index(strokes.pixels, shape))
    for view in (full, middle, coarse):
        view.tie(points, np.where(on_object, 1, -1))

    generator, sample = as_generator(rng), coarse.sample()
    model = MixtureModel(coarse.loaded, sample, _examples(coarse), _COMPONENTS, generator, workers)
    cutter = _Cutter(model, smoothness)
    share = cutter.learn(coarse, max_iter, progress)
    if middle.ties.size < full.ties.size:
        full.tie_all_but_outline(middle, cutter.cut(middle, share))
    result = np.zeros(shape, bool)
    result[full.region] = cutter.cut(full, share)
    result.flat[strokes.pixels] = on_object
    return result
