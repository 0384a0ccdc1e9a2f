"""Paths, and reading one out of direction codes."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import three_axes
from fastseg.paths.step_model import Steps


class NoPathError(ValueError):
    """Walls part the goal from the start."""


@dataclass(frozen=True, eq=False)
class Path:
    """A path over a cost array.

    Attributes
    ----------
    points : (n, ndim) int array
        Its pixels, from the start to the goal, both included.
    cost : float
        The sum of its steps' costs.
    length : float
        The sum of its steps' lengths, in the units of ``spacing``.
    """

    points: NDArray[np.intp]
    cost: float
    length: float


def follow_directions(
    steps: Steps, directions: NDArray[np.uint8], first: int, cost: float, *, reverse: bool
) -> Path:
    raw = _core.follow_directions(three_axes(steps.shape, 1), steps.neighbors, directions, first)
    indices = np.frombuffer(raw, np.int64)
    points = np.stack(np.unravel_index(indices[::-1] if reverse else indices, steps.shape), axis=1)
    moves = (points[1:] - points[:-1]) * steps.spacing
    return Path(points, cost, float(np.hypot.reduce(moves, axis=1).sum()))
