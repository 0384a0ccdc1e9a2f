"""A path, as the searches return it."""

import dataclasses
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from fastseg._arguments import number
from fastseg._arrays import Array, Shape
from fastseg.filters.planes import gaussian_reach


class NoPathError(ValueError):
    """The search found no way from the start to the goal."""


@dataclass(frozen=True, eq=False)
class Path:
    """A path over a cost array.

    Attributes
    ----------
    points : (n, ndim) int array
        Its pixels, from the start to the goal, both included.
    cost : float
        The sum of its steps' costs, or with ``combine="max"`` the greatest.
    length : float
        The sum of its steps' lengths, in the units of ``spacing``.
    spacing : tuple of float
    expanded : int or None
        How many nodes a best-first or greedy search expanded.
    passes : int or None
        The most passes, down and up, that F* made over any tile.
    """

    points: Array
    cost: float
    length: float
    spacing: tuple[float, ...] = ()
    expanded: int | None = None
    passes: int | None = None

    @classmethod
    def through(cls, points: Array, cost: float, spacing: tuple[float, ...], **more: Any) -> Self:
        return cls(points, cost, _length(points, spacing), spacing, **more)

    def smoothed(self, sigma: float = 2.0) -> Self:
        """Return the path without its staircase, which adds up to 8% to a length in 2-D.

        Each point moves to the Gaussian mean of those about ``sigma`` steps around it, and so
        becomes a float. The ends stay, as does the cost.
        """
        sigma = number("sigma", sigma, positive=True, maximum=1000)
        radius = min(gaussian_reach(sigma), len(self.points) - 1)
        bell = np.exp(-0.5 * (np.arange(-radius, radius + 1) / max(sigma, 0.01)) ** 2)
        # Turned about its end, a straight path goes straight on.
        padded = np.pad(self.points.T, ((0, 0), (radius, radius)), "reflect", reflect_type="odd")
        points = np.transpose([np.convolve(axis, bell / bell.sum(), "valid") for axis in padded])
        points[[0, -1]] = self.points[[0, -1]]
        return dataclasses.replace(self, points=points, length=_length(points, self.spacing))


def _length(points: Array, spacing: tuple[float, ...]) -> float:
    moves = (points[1:] - points[:-1]) * (spacing or 1.0)
    return float(np.hypot.reduce(moves, axis=1).sum())


def points_of(indices: NDArray[np.int64], shape: Shape) -> NDArray[np.intp]:
    return np.array(np.unravel_index(indices, shape)).T.copy()
