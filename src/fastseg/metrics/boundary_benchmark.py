"""Precision and recall of boundaries, by the protocol of the Berkeley benchmark."""

import itertools
import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arguments import Progress, integer, listener, number
from fastseg._arrays import Doubles, as_array, as_binary, first_position, unmasked, viewed
from fastseg._config import resolve_workers
from fastseg._inputs import require_int32_pixels
from fastseg.metrics.contingency import Truths, one_or_several

_MAX_THRESHOLDS = 10_000


@dataclass(frozen=True, eq=False)
class BoundaryScores:
    """F-measures, from 0 to 1, and the curve that they come from.

    Attributes
    ----------
    ods : float
        At the best threshold for the whole set, which is `threshold`.
    ois : float
        With the best threshold for each image.
    ap : float
        The area under the curve.
    thresholds, precision, recall : (n,) arrays
        The curve. Where nothing is found, precision is 0.
    """

    ods: float
    ois: float
    ap: float
    threshold: float
    thresholds: Doubles
    precision: Doubles
    recall: Doubles


def _as_thresholds(thresholds: int | ArrayLike) -> Doubles:
    if np.ndim(thresholds) == 0:
        count = integer("thresholds", thresholds, minimum=1, maximum=_MAX_THRESHOLDS)
        return np.arange(1, count + 1) / (count + 1)
    values = as_array("thresholds", thresholds).astype(np.float64)
    if values.ndim > 1 or len(values) > _MAX_THRESHOLDS or not (np.diff([0, *values, 2]) > 0).all():
        raise ValueError(
            f"thresholds must be a count, or up to {_MAX_THRESHOLDS} rising values above 0"
        )
    return values


def _count_matches(
    index: int,
    strength: ArrayLike,
    truths: Truths,
    thresholds: Doubles,
    tolerance: float,
    workers: int,
) -> NDArray[np.int64]:
    """For each threshold: the people's pixels that match, all theirs, and the same of the map's."""
    name = f"strengths[{index}]"
    values = as_array(name, strength)
    if any(unmasked(given) is not None for given in (strength, truths, *one_or_several(truths, 2))):
        raise ValueError(
            f"the protocol has no masks; fill the masked arrays of image {index} with 0"
        )
    if values.ndim != 2:
        raise ValueError(f"{name} must be 2-D, not of shape {values.shape}. Pass a list of maps")
    require_int32_pixels(values.shape)
    if (wrong := ~((values >= 0) & (values <= 1))).any():
        position = first_position(wrong)
        raise ValueError(f"{name} must be from 0 to 1, but is {values[position]} at {position}")
    name = f"truths[{index}]"
    people = [as_binary(name, as_array(name, one), None) for one in one_or_several(truths, 2)]
    if shapes := {person.shape for person in people} - {values.shape}:
        raise ValueError(f"{name} must have its map's shape, {values.shape}, not {shapes.pop()}")

    rounded = thresholds.astype(values.dtype) if values.dtype.kind == "f" else thresholds
    levels = np.zeros(values.shape, np.uint16)
    levels[values > 0] = np.searchsorted(rounded, values[values > 0], "right")
    # Thresholds between which no value lies give the same pixels. Beyond the last, there are none.
    cuts = np.flatnonzero(np.bincount(levels.ravel())[1:]).astype(np.uint16) + np.uint16(1)
    counts, drawn = np.zeros((len(cuts) + 1, 3), np.int64), np.ascontiguousarray(people)
    reach = tolerance * math.hypot(*values.shape)
    _core.match_boundaries(levels, drawn.view(np.uint8), reach, cuts, counts, workers)
    recalled, precise, found = counts[np.searchsorted(cuts, np.arange(len(thresholds)) + 1)].T
    return np.stack(
        [recalled, np.full_like(found, np.count_nonzero(drawn)), precise, found], axis=1
    )


def _recall_and_precision(counts: Any) -> Doubles:
    return np.moveaxis(np.asarray(counts[..., ::2] / np.maximum(counts[..., 1::2], 1)), -1, 0)


def _f_measure(recall: Doubles, precision: Doubles) -> Doubles:
    return 2 * recall * precision / np.maximum(recall + precision, 1e-300)


def _summarize(counts: NDArray[np.int64], thresholds: Doubles) -> BoundaryScores:
    """``counts`` is (images, thresholds, 4)."""
    recall, precision = _recall_and_precision(counts.sum(axis=0))
    places = np.arange(len(thresholds))
    between = np.linspace(0, places[-1], 99 * places[-1] + 1)
    f_measures = _f_measure(*(np.interp(between, places, curve) for curve in (recall, precision)))
    threshold = np.interp(between[f_measures.argmax()], places, thresholds)

    best = _f_measure(*_recall_and_precision(counts)).argmax(axis=1)
    ois = _f_measure(*_recall_and_precision(counts[np.arange(len(counts)), best].sum(axis=0)))
    recalls, first = np.unique(recall, return_index=True)
    heights = np.interp(np.arange(101) / 100, recalls, precision[first], left=0, right=0)
    area = heights.sum() / 100 if len(recalls) > 1 else 0
    scores = map(float, (f_measures.max(), ois, area, threshold))
    return BoundaryScores(
        next(scores), next(scores), next(scores), next(scores), thresholds, precision, recall
    )


def boundary_benchmark(
    strengths: Iterable[ArrayLike],
    truths: Iterable[Truths],
    thresholds: int | ArrayLike = 99,
    *,
    tolerance: float = 0.0075,
    progress: Progress | None = None,
    workers: int | None = None,
) -> BoundaryScores:
    """Score maps of boundary strength against the boundaries that people drew.

    At each threshold, the pixels of at least that strength are thinned to lines and matched one to
    one with each person's, at the least total distance. Recall sums over the people, and a pixel is
    precise if it matches anyone's.

    Parameters
    ----------
    strengths : 2-D arrays with values from 0 to 1, one for each image
    truths : for each image, a list of bool arrays, or one
        They are not thinned, so their lines must be one pixel wide.
    thresholds : int, or rising values
        ``n`` means 1 / (n + 1) ... n / (n + 1).
    tolerance : float
        How far apart matching pixels may be, as a share of the image's diagonal. At most 0.1.
    progress : callable, optional
        Called as ``progress(images done, that image's best F-measure)``.
    workers : int, optional

    Returns
    -------
    BoundaryScores
        With ``.ods``, ``.ois``, ``.ap``, ``.precision`` and ``.recall``.

    References
    ----------
    P. Arbelaez, M. Maire, C. Fowlkes and J. Malik, "Contour detection and hierarchical image
    segmentation", 2011.

    Examples
    --------
    >>> strength = np.eye(9) * 0.8
    >>> strength[0, 5:] = 0.3
    >>> scores = fs.metrics.boundary_benchmark([strength], [[np.eye(9)]], thresholds=3)
    >>> scores.ods, scores.precision.round(2)
    (1.0, array([0.69, 1.  , 1.  ]))
    """
    levels, tolerance = _as_thresholds(thresholds), number("tolerance", tolerance, maximum=0.1)
    workers, progress, counts = resolve_workers(workers), listener(progress), []
    strengths, truths = viewed(strengths), viewed(truths)
    if not (np.iterable(strengths) and np.iterable(truths)):
        raise TypeError("strengths and truths must be lists, with an entry for each image")
    for index, (strength, people) in enumerate(itertools.zip_longest(strengths, truths)):
        if strength is None or people is None:
            raise ValueError(f"strengths and truths must be equally many, but one ends at {index}")
        counts.append(_count_matches(index, strength, people, levels, tolerance, workers))
        if progress:
            progress(index + 1, float(_f_measure(*_recall_and_precision(counts[-1])).max()))
    if not counts:
        raise ValueError("strengths is empty")
    return _summarize(np.array(counts), levels)
