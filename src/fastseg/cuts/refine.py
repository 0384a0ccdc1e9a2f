"""Tidying a classifier's output."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arguments import integer
from fastseg._arrays import Array, Mask, both, first_position, viewed
from fastseg._config import resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg.cuts.contrast import STEPS_PER_NAT, Contrast, typical_contrast
from fastseg.cuts.minimize_energy import minimize_energy
from fastseg.filters.row_loader import Color, load_colors
from fastseg.filters.statistics import Sample

_SMOOTHNESS_ALONG_EDGES, _SMOOTHNESS_BLIND = 4.0, 1.0
_LEAST_ODDS = 1e-7  # Against the likeliest class. It stands in for a probability of 0.


def _class_costs(probabilities: Array, mask: Mask | None) -> NDArray[np.int32]:
    """(classes, *shape) costs in steps, of which only the likeliest class's is 0."""
    odds = np.moveaxis(probabilities, -1, 0).astype(
        np.result_type(probabilities, np.float32), order="C"
    )
    if mask is not None:
        odds[:, ~mask] = 1
    top = 1 if len(odds) == 1 else np.finfo(odds.dtype).max
    if not (odds.min() >= 0 and odds.max() <= top):
        at = first_position(~((odds >= 0) & (odds <= top)).all(axis=0))
        raise ValueError(
            f"probabilities must lie in 0..1, but has {probabilities[at].tolist()} at {at}. "
            "Apply a softmax or a sigmoid to logits, and leave NaN out with mask="
        )
    if len(odds) == 1:
        odds = np.concatenate([1 - odds, odds])
    odds /= np.maximum(odds.max(axis=0), np.finfo(odds.dtype).tiny)
    np.log(np.maximum(odds, _LEAST_ODDS, out=odds), out=odds)
    odds *= -STEPS_PER_NAT
    return np.asarray(np.ceil(odds, out=odds), np.int32)


def refine(
    probabilities: ArrayLike,
    image: ImageLike | None = None,
    *,
    class_axis: int | None,
    smoothness: float | None = None,
    neighbors: int | None = None,
    color: Color = "lab",
    value_range: tuple[float, float] | None = None,
    channel_axis: ChannelAxis = "auto",
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> NDArray[np.int32]:
    """Turn per-pixel probabilities into classes without specks, whose borders follow the edges.

    Minimises the sum of -log(probability) and of :func:`graph_cut`'s weights between neighbours
    that differ: exactly for two classes, and by expansion moves for more.

    Parameters
    ----------
    probabilities : array
        Over an image or a volume. They may be 0, and those of several classes need not sum to 1.
    image : array or Image, optional
        Of the same spatial shape. Without it, borders are only made short.
    class_axis : int or None
        The axis of the classes. With None, or a single class, the map is the probability of class 1
        against class 0.
    smoothness : float, optional
        The cost, in nats, of parting two equal neighbours: 4 with an image, and 1 without.
    neighbors : int, optional
        As for :func:`graph_cut`.
    color, value_range, channel_axis, spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    int32 array of the spatial shape
        Classes count from 0, with -1 outside the mask.

    Examples
    --------
    >>> fs.refine([[0.1, 0.1, 0.6, 0.1, 0.9, 0.9]], class_axis=None)
    array([[0, 0, 0, 0, 1, 1]], dtype=int32)
    """
    workers = resolve_workers(workers)
    if class_axis is not None:
        integer("class_axis", class_axis, minimum=-4, maximum=3)
    if class_axis is not None and np.ndim(viewed(probabilities)) == 2:
        raise ValueError("probabilities is a single 2-D map, which takes class_axis=None")
    classes = as_image(probabilities, class_axis, spacing, mask, "probabilities")
    if image is None:
        guide = classes._replace(pixels=np.broadcast_to(np.uint8(0), (*classes.shape, 1)))
    else:
        # An image of the probabilities' spatial shape is grey, even if that is a volume.
        plain = channel_axis == "auto" and np.shape(viewed(image)) == classes.shape
        guide = as_image(image, None if plain else channel_axis, spacing, None)
        if guide.shape != classes.shape:
            raise ValueError(
                f"image has the spatial shape {guide.shape}, but probabilities has {classes.shape} "
                f"with class_axis={class_axis}"
            )
        guide = guide._replace(mask=both(guide.mask, classes.mask))
    if smoothness is None:
        smoothness = _SMOOTHNESS_BLIND if image is None else _SMOOTHNESS_ALONG_EDGES
    loaded = load_colors(guide, color, value_range, workers)
    weights, _ = Contrast.of(
        loaded, typical_contrast(Sample.of(loaded)), smoothness, neighbors, workers
    )
    costs = _class_costs(classes.pixels, guide.mask)
    return minimize_energy(costs, 1, weights, label_axis=0, mask=guide.mask, workers=workers).labels
