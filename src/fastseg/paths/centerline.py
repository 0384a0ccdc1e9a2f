"""The middle of a segmented tube."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._arrays import Array, Mask, as_binary
from fastseg._config import resolve_workers
from fastseg._inputs import ImageLike, SpacingLike, as_map
from fastseg.labels.distance_transform import distance_to_outside
from fastseg.paths.path import NoPathError, Path
from fastseg.paths.points import as_point
from fastseg.paths.shortest_path import shortest_path

# A step costs its radius to the minus this. The higher, the less a path cuts across a bend.
_STEEPNESS = 6
_MAX_DECADES = 10  # Of costs, so that a sum still feels the cheapest.


@dataclass(frozen=True, eq=False, kw_only=True)
class Centerline(Path):
    """A :class:`Path` along the middle of a region.

    Attributes
    ----------
    radius : (n,) array
        From each point to the nearest pixel outside the region, in the units of ``spacing``.
    """

    radius: NDArray[np.float64]


def _box_with_margin(inside: Mask) -> tuple[slice, ...]:
    axes = range(inside.ndim)
    used = [np.flatnonzero(inside.any(tuple(a for a in axes if a != axis))) for axis in axes]
    return tuple(slice(max(int(indices[0]) - 1, 0), int(indices[-1]) + 2) for indices in used)


def _walls_at_border(
    inside: Mask, ends: list[Array], steps: tuple[float, ...], workers: int
) -> Array:
    """For each axis and side, 1 if the region is to end at the array's border there.

    It goes on only beyond the side that each of the ends is nearest to, if that is nearer than the
    outside; of several, the one where the region is narrowest.
    """
    contacts = np.array(
        [[inside.take(end, axis).sum() for end in (0, -1)] for axis in range(inside.ndim)]
    )
    contacts[np.equal(inside.shape, 1)] = 0
    walls = (contacts > 0).astype(np.intp)
    if walls.any():
        depth = distance_to_outside(inside, steps, workers)
        for point in ends:
            apart = np.transpose([point, np.subtract(inside.shape, 1) - point]) * np.c_[list(steps)]
            apart[contacts == 0] = np.inf
            side = np.lexsort([contacts.ravel(), apart.ravel()])[0]
            walls.flat[side] &= apart.flat[side] >= depth[tuple(point)]
    return walls


def centerline(
    region: ImageLike,
    start: ArrayLike,
    goal: ArrayLike,
    *,
    spacing: SpacingLike = None,
    mask: ArrayLike | None = None,
    workers: int | None = None,
) -> Centerline:
    """Find the path that keeps to the middle of a segmented tube, such as a vessel or a neurite.

    It is the cheapest path when a pixel costs a high power of its nearness to the outside. The
    array's border counts as outside, except on a side where the tube leaves at the start or goal.

    Parameters
    ----------
    region : 2-D or 3-D bool array
        True inside. Pixels that touch at a corner are connected. A hole counts as outside.
    start, goal : sequence of int
        Points inside the region.
    spacing, mask, workers
        See docs/conventions.md.

    Returns
    -------
    Centerline
        With ``.points``, ``.radius``, ``.length`` and ``.smoothed()``.

    Raises
    ------
    NoPathError
        If the points lie in different pieces of the region.

    Examples
    --------
    >>> tube = np.pad(np.ones((3, 4), bool), ((1, 1), (0, 0)))
    >>> line = fs.centerline(tube, (1, 0), (2, 3))
    >>> line.points[:, 0].tolist(), line.radius.tolist()
    ([1, 2, 2, 2, 2], [1.0, 2.0, 2.0, 2.0, 2.0])
    """
    workers = resolve_workers(workers)
    checked = as_map("region", region, spacing, mask)
    inside = as_binary("region", checked.pixels[..., 0], checked.mask)
    ends = {
        "start": as_point("start", start, inside.shape),
        "goal": as_point("goal", goal, inside.shape),
    }
    for name, point in ends.items():
        if not inside[point]:
            raise ValueError(f"{name} {point} is outside the region")

    box = _box_with_margin(inside)
    part, corner = inside[box], np.array([span.start for span in box])
    margins = _walls_at_border(
        part, [point - corner for point in ends.values()], checked.steps, workers
    )
    part, corner = np.pad(part, margins), corner - margins[:, 0]
    depth = distance_to_outside(part, checked.steps, workers)
    depth[depth == np.inf] = 1  # A single line of pixels has no outside.
    with np.errstate(divide="ignore"):
        cost = np.reciprocal(depth)
    steepness = min(_STEEPNESS, _MAX_DECADES / math.log10(max(float(depth.max()), 2)))
    cost = np.power(cost, steepness, out=cost, where=part)
    try:
        first, last = (point - corner for point in ends.values())
        path = shortest_path(
            cost, first, last, cut_corners=True, spacing=checked.steps, workers=workers
        )
    except NoPathError:
        raise NoPathError("the region does not join {start} to {goal}".format(**ends)) from None
    radius = depth[tuple(path.points.T)].astype(np.float64) * min(checked.spacing)
    return Centerline.through(path.points + corner, path.cost, checked.spacing, radius=radius)
