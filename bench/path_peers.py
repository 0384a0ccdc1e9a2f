"""The peers of the path cases."""

from typing import Any

import cv2
import dijkstra3d
import numpy as np
import pyastar2d
import skimage.filters
import skimage.graph

import fastseg as fs
from bench.peer import Peer


def _corners(cost: np.ndarray) -> tuple[tuple[int, ...], tuple[int, ...]]:
    return (0,) * cost.ndim, tuple(size - 1 for size in cost.shape)


def _distances_agree(cost: np.ndarray, ours: Any, _: Any) -> bool:
    """The fast peers charge steps differently, so scikit-image checks the costs."""
    start, goal = _corners(cost)
    # It would cut the corners of walls. In the maze, every diagonal step does.
    diagonals = bool(np.isfinite(cost).all())
    solver = skimage.graph.MCP_Geometric(cost.astype(np.float64), fully_connected=diagonals)
    distances, _ = solver.find_costs([start])
    if isinstance(ours, fs.Path):
        return bool(np.isclose(ours.cost, distances[goal], rtol=1e-9))
    return np.allclose(ours.distance, distances, rtol=1e-9)


def _dijkstra3d(name: str, **options: Any) -> Peer:
    def call(cost: np.ndarray) -> np.ndarray:
        return dijkstra3d.dijkstra(cost, *_corners(cost), connectivity=3**cost.ndim - 1, **options)

    return Peer(name, call, _distances_agree)


def _opencv_scissors(photo: np.ndarray) -> Any:
    scissors = cv2.segmentation.IntelligentScissorsMB()
    scissors.applyImage(photo)
    scissors.buildMap((photo.shape[1] // 2, photo.shape[0] // 2))
    return scissors


def _numpy_seam(cost: np.ndarray) -> float:
    """No common library has one. This is the path array alone, without the way back."""
    totals = np.zeros(len(cost))
    for column in np.ascontiguousarray(cost.T):
        best = totals.copy()
        np.minimum(best[1:], totals[:-1], out=best[1:])
        np.minimum(best[:-1], totals[1:], out=best[:-1])
        totals = best + column
    return totals.min()


PEERS = {
    "distance_field": [
        Peer(
            "dijkstra3d",
            lambda cost: dijkstra3d.distance_field(cost, _corners(cost)[0]),
            _distances_agree,
        )
    ],
    "shortest_path": [_dijkstra3d("dijkstra3d, from both ends", bidirectional=True)],
    "shortest_path/astar": [
        Peer(
            "pyastar2d",
            lambda cost: pyastar2d.astar_path(cost, *_corners(cost), True),
            _distances_agree,
        ),
        _dijkstra3d("dijkstra3d, compass", compass=True),
    ],
    "shortest_path/dijkstra": [_dijkstra3d("dijkstra3d")],
    # The next two have costs of their own; bench/quality.py compares the wires with true outlines.
    "livewire": [
        Peer(
            "OpenCV",
            _opencv_scissors,
            lambda _, ours, __: np.isfinite(ours.distance).all(),
            threaded=True,
        )
    ],
    "ridge_cost": [
        Peer(
            "scikit-image, Sato",
            lambda data: skimage.filters.sato(data[0], [2]),
            lambda _, ours, __: ours.min() > 0,
        )
    ],
    "seam": [Peer("NumPy, costs alone", _numpy_seam, lambda _, ours, theirs: ours.cost == theirs)],
}
