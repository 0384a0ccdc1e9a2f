"""Outlining an object with a few clicks."""

import itertools
import math

import numpy as np
from numpy.typing import ArrayLike

from fastseg._arguments import number
from fastseg._arrays import Array, Mask, Shape, as_array, viewed
from fastseg._config import resolve_workers
from fastseg._inputs import ChannelAxis, ImageLike, SpacingLike, as_image
from fastseg._threads import Lock
from fastseg.filters.row_loader import Color
from fastseg.paths.edge_cost import edge_cost
from fastseg.paths.path import Path
from fastseg.paths.points import as_point
from fastseg.paths.router import Router
from fastseg.paths.step_model import CostArray, CostMap
from fastseg.paths.strategy import as_strategy

_Point = tuple[int, ...]
_SNAP_PULL = 0.25  # At the radius, an edge counts as this much dearer, so that nearer ones win.


def _filled(contour: Array, shape: Shape) -> Mask:
    """The pixels on a closed chain of neighbours, and those that it winds around."""
    first, last = contour.min(axis=0), contour.max(axis=0) + 1
    rows, columns = (contour - first).T
    crossings = np.zeros(last - first, np.int32)
    # Each step between two rows counts where it meets the upper one.
    downward = np.diff(rows)
    upper = np.arange(len(downward)) + (downward < 0)
    np.add.at(crossings, (rows[upper], columns[upper]), downward)
    inside = np.zeros(shape, bool)
    inside[first[0] : last[0], first[1] : last[1]] = crossings.cumsum(axis=1, dtype=np.int32) != 0
    inside[tuple(contour.T)] = True
    return inside


class Livewire:
    """A wire from the last click to the cursor, which clings to the image's edges.

    The search from an anchor goes only as far as the cursor needs, and resumes when it moves.
    Positions are rounded to the nearest pixel.

    Parameters
    ----------
    image : array or Image
    sigma, color, value_range
        As for :func:`edge_cost`.
    cost : array of the image's spatial shape, optional
        Used in place of that, such as a :func:`ridge_cost` for tracing lines.
    channel_axis, spacing, mask, workers
        See docs/conventions.md.

    References
    ----------
    E. Mortensen and W. Barrett, "Intelligent scissors for image composition", 1995.

    Examples
    --------
    >>> wire = fs.Livewire(np.pad(np.ones((20, 20)), 10))
    >>> wire.anchor((7, 20), snap=5)
    (9, 20)
    >>> len(wire.path_to((9, 25)).points)
    6
    """

    def __init__(
        self,
        image: ImageLike,
        *,
        sigma: float = 1.0,
        cost: ArrayLike | None = None,
        color: Color = "lab",
        value_range: tuple[float, float] | None = None,
        channel_axis: ChannelAxis = "auto",
        spacing: SpacingLike = None,
        mask: ArrayLike | None = None,
        workers: int | None = None,
    ) -> None:
        workers, checked = resolve_workers(workers), as_image(image, channel_axis, spacing, mask)
        if cost is None:
            own = edge_cost(
                checked.as_public(), sigma, color=color, value_range=value_range, workers=workers
            )
            array = CostArray.of(own, checked.spacing, None, workers)
        elif np.shape(viewed(cost)) == checked.shape:
            array = CostArray.of(cost, checked.spacing, checked.mask, workers)
        else:
            raise ValueError(
                f"cost must have the image's shape, {checked.shape}, not {np.shape(viewed(cost))}"
            )
        costs = CostMap.of(array, None, cut_corners=False, keep=cost is not None)
        self._array, self._steps, self._strategy = (
            costs.array,
            checked.steps,
            as_strategy(costs, "fstar"),
        )
        self._router, self._lock = Router(costs, workers), Lock()
        self._router.prepare()
        self._anchors: list[_Point] = []
        self._wires: dict[tuple[_Point, _Point], Path] = {}  # Those between anchors, once found.

    @property
    def anchors(self) -> list[_Point]:
        """The clicks so far, in order."""
        return self._anchors.copy()

    def snap(self, point: ArrayLike, radius: float = 5) -> _Point:
        """Return the pixel on the clearest edge within ``radius`` pixels, nearer ones preferred."""
        radius, values = number("radius", radius), self._array.values
        middle = as_point("point", np.rint(as_array("point", point)), values.shape)
        box = tuple(
            slice(max(0, index - int(radius / step)), min(size, index + int(radius / step) + 1))
            for index, step, size in zip(middle, self._steps, values.shape, strict=True)
        )
        places = np.moveaxis(np.mgrid[box], 0, -1)
        apart = np.linalg.norm((places - middle) * self._steps, axis=-1) / max(radius, 1)
        scores = np.where((apart <= 1) & (values[box] < np.inf), values[box], np.inf)
        scores = scores * (1 + _SNAP_PULL * apart)
        best = np.lexsort([apart.ravel(), scores.ravel()])[0]
        return tuple(places.reshape(-1, len(box))[best].tolist())

    def anchor(self, point: ArrayLike, *, snap: float = 0) -> _Point:
        """Add a click, moved to an edge within ``snap`` pixels, and return where it is."""
        place = self.snap(point, number("snap", snap))
        self._array.indices_of("anchor", place)
        with self._lock:
            self._anchors.append(place)
        return place

    def path_to(self, point: ArrayLike, *, snap: float = 0) -> Path:
        """Return the cheapest path from the last anchor to the cursor."""
        start = self._at_least(1, "path_to")[-1]
        goal = self.snap(point, number("snap", snap))
        return self._router.route(start, goal, None, self._strategy)

    def undo(self) -> None:
        """Take back the last anchor, if there is one."""
        with self._lock:
            del self._anchors[-1:]

    def reset(self) -> None:
        """Take back all anchors, to start another outline."""
        with self._lock:
            self._anchors, self._wires = [], {}

    def contour(self, *, closed: bool = False) -> Path:
        """Return the path through all anchors; if ``closed``, on to the first one again."""
        anchors = self._at_least(2, "contour")
        wires = [self._wire(*ends) for ends in itertools.pairwise(anchors + anchors[:closed])]
        points = np.concatenate([wires[0].points[:1], *(wire.points[1:] for wire in wires)])
        return Path.through(points, math.fsum(wire.cost for wire in wires), self._array.spacing)

    def close(self) -> Mask:
        """Return a mask of the closed contour and all within it. The anchors stay."""
        values = self._array.values
        if values.ndim != 2:
            raise ValueError("close needs a 2-D image; in a volume, a contour encloses nothing")
        self._at_least(3, "close")
        inside = _filled(self.contour(closed=True).points, values.shape)
        inside[inside] = values[inside] < np.inf
        return inside

    def _at_least(self, count: int, action: str) -> list[_Point]:
        anchors = self.anchors
        if len(anchors) < count:
            raise ValueError(
                f"{action} needs {count} or more calls of anchor(), not {len(anchors)}"
            )
        return anchors

    def _wire(self, start: _Point, goal: _Point) -> Path:
        if not (wire := self._wires.get((start, goal))):
            wire = self._wires[start, goal] = self._router.route(start, goal, None, self._strategy)
        return wire
