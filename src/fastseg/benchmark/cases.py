"""Each thing that is timed: how its input is made from a photograph, and the call."""

import functools
import itertools
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import fastseg as fs
from fastseg.benchmark import workloads
from fastseg.benchmark.scene import Photo, resized

CANNY_THRESHOLDS: dict[str, Any] = {"low": 3.0, "high": 7.0}  # For values from 0 to 255.
CLUSTER_ITERATIONS = 20
BANDWIDTH = 25


class Job(NamedTuple):
    data: Any
    pixels: int
    run: Callable[[], Any]


@dataclass(frozen=True)
class Case:
    name: str
    make_input: Callable[[Photo], Any]
    call: Callable[..., Any]  # Takes that input, and `workers`.
    max_megapixels: float = math.inf  # A larger photograph is reduced to this.
    count_pixels: Callable[[Any], int] | None = None  # If not the photograph's.
    stateful: bool = False  # `call` only sets up, and returns what is to be timed.

    def prepare(self, photo: Photo, workers: int | None) -> Job:
        if photo.size / 3 > self.max_megapixels * 1e6:
            photo = resized(photo, self.max_megapixels)
        data = self.make_input(photo)
        pixels = self.count_pixels(data) if self.count_pixels else photo.size // 3
        run = functools.partial(self.call, data, workers=workers)
        return Job(data, pixels, run() if self.stateful else run)


class Correction:
    """An interactive cut in which each call adds, or erases, one stroke against the result."""

    def __init__(self, photo: Photo, workers: int | None) -> None:
        seeds = workloads.strokes(photo)
        self._cut = fs.InteractiveCut(photo, workers=workers)
        labels, corrected = self._cut.update(seeds), seeds.copy()
        row, column = labels.shape[0] * 2 // 5, labels.shape[1] // 2
        corrected[row : row + 3, column : column * 11 // 10] = 3 - labels[row, column]
        self._turns = itertools.cycle((corrected, seeds))

    def __call__(self) -> Any:
        return self._cut.update(next(self._turns))


def _canny(image: Any, workers: int | None) -> Any:
    scale = 257 if image.dtype == np.uint16 else 1
    low, high = (scale * value for value in CANNY_THRESHOLDS.values())
    return fs.canny(image, low=low, high=high, workers=workers)


def _thinned(photo: Photo) -> Any:
    return fs.non_max_suppression(fs.gradient(workloads.grey(photo)))


def _grid_flow(problem: workloads.GridProblem, **options: Any) -> fs.Flow:
    return fs.grid_max_flow(*problem, **options)


def _graph_flow(problem: workloads.GraphProblem, workers: int | None) -> fs.Flow:
    return fs.max_flow(*problem, problem.capacities, workers=workers)


def _spread(function: Callable[..., Any], **options: Any) -> Callable[..., Any]:
    return lambda arguments, workers: function(*arguments, **options, workers=workers)


def _costs(photo: Photo) -> Any:
    return workloads.path_costs(workloads.grey(photo))


def _volume_costs(photo: Photo) -> Any:
    return workloads.path_costs(workloads.volume(photo))


def _whole_livewire_map(photo: Photo, workers: int | None) -> fs.DistanceField:
    """All that a Livewire would do if the cursor visited every pixel."""
    cost = fs.edge_cost(photo, workers=workers)
    return fs.distance_field(cost, np.floor_divide(cost.shape, 2), workers=workers)


def _field(method: Any) -> Callable[..., Any]:
    return lambda cost, workers: fs.distance_field(
        cost, (0,) * cost.ndim, method=method, workers=workers
    )


def _corner_to_corner(method: Any) -> Callable[..., Any]:
    def call(cost: Any, workers: int | None) -> fs.Path:
        goal = np.subtract(cost.shape, 1)
        return fs.shortest_path(cost, 0 * goal, goal, method=method, workers=workers)

    return call


def _tones(strength: float, **options: Any) -> Callable[[Photo], workloads.GridProblem]:
    return functools.partial(workloads.two_tones, strength=strength, **options)


def _lloyd(problem: workloads.ClusterProblem, workers: int | None) -> fs.KMeans:
    image, start = problem
    options: Any = {"max_iter": CLUSTER_ITERATIONS, "tol": 0, "channel_axis": -1}
    return fs.kmeans(image, len(start), init=start, workers=workers, **options)


def _em(problem: workloads.ClusterProblem, workers: int | None) -> fs.GaussianMixture:
    image, start = problem
    return fs.gaussian_mixture(
        image, len(start), init=start, max_iter=CLUSTER_ITERATIONS, tol=0, workers=workers
    )


def _clusters(
    k: int, convert: Callable[[Photo], Any] = np.asarray
) -> Callable[[Photo], workloads.ClusterProblem]:
    return lambda photo: workloads.with_start(convert(photo), k)


def _texture(photo: Photo) -> Any:
    return np.ascontiguousarray(fs.pixel_features(photo, color=None, texture=1, texture_scale=2))


def _superpixels(image: Any, workers: int | None) -> Any:
    return fs.slic(image, workloads.superpixel_count(image), workers=workers)


CASES = (
    Case("canny", workloads.grey, _canny),
    Case("canny/auto", workloads.grey, fs.canny),
    Case("canny/color", lambda photo: photo, _canny),
    Case("canny/uint16", lambda photo: workloads.grey(photo) * np.uint16(257), _canny),
    Case("canny/float32", lambda photo: workloads.grey(photo).astype(np.float32), _canny),
    Case(
        "canny/volume",
        workloads.volume,
        functools.partial(fs.canny, channel_axis=None),
        count_pixels=np.size,
    ),
    Case("gradient", workloads.grey, fs.gradient),
    Case("hysteresis", _thinned, functools.partial(fs.hysteresis, **CANNY_THRESHOLDS)),
    Case(
        "edge_contours", workloads.grey, functools.partial(fs.edge_contours, **CANNY_THRESHOLDS), 2
    ),
    Case("grid_max_flow/lambda50", _tones(50), _grid_flow),
    Case("grid_max_flow/lambda500", _tones(500, noise=20), _grid_flow),
    Case("grid_max_flow/lambda5000", _tones(5000, noise=20), _grid_flow),
    Case("grid_max_flow/seeds", workloads.seeds_only, _grid_flow),
    Case("grid_max_flow/8-connected", _tones(50, offsets=workloads.EIGHT), _grid_flow),
    Case(
        "grid_max_flow/volume",
        lambda photo: workloads.two_tone_volume(workloads.volume(photo)),
        _grid_flow,
        count_pixels=lambda problem: int(problem.source.size),
    ),
    Case("grid_max_flow/bk", _tones(50), functools.partial(_grid_flow, method="bk")),
    Case("max_flow/lambda50", lambda photo: workloads.irregular_graph(photo, 50), _graph_flow, 2),
    Case(
        "max_flow/lambda500",
        lambda photo: workloads.irregular_graph(photo, 500, 20),
        _graph_flow,
        2,
    ),
    Case(
        "minimize_energy/expansion",
        workloads.restoration,
        _spread(fs.minimize_energy, method="expansion"),
        0.25,
    ),
    Case("graph_cut", lambda photo: (photo, workloads.strokes(photo)), _spread(fs.graph_cut), 2),
    Case("grabcut", lambda photo: (photo, workloads.box(photo)), _spread(fs.grabcut)),
    Case("graph_cut/correction", lambda photo: photo, Correction, 2, stateful=True),
    Case(
        "mean_shift_filter", lambda photo: (photo, 8, 16), _spread(fs.mean_shift_filter, max_iter=5)
    ),
    Case("mean_shift_segment", lambda photo: photo, fs.mean_shift_segment),
    Case("pixel_features", lambda photo: (photo,), _spread(fs.pixel_features, texture=1), 2),
    Case("kmeans/8", _clusters(8), _lloyd),
    Case("kmeans/64", _clusters(64), _lloyd),
    Case("kmeans/uint16", _clusters(8, workloads.sixteen_bits), _lloyd),
    Case("kmeans/features", _clusters(32, _texture), _lloyd, 2),
    Case("gaussian_mixture", _clusters(5), _em),
    Case("gaussian_mixture/uint16", _clusters(5, workloads.sixteen_bits), _em, 2),
    Case("mean_shift", lambda photo: (photo, BANDWIDTH), _spread(fs.mean_shift)),
    Case(
        "mean_shift/uint16",
        lambda photo: (workloads.sixteen_bits(photo), 256 * BANDWIDTH),
        _spread(fs.mean_shift),
        2,
    ),
    Case("slic", lambda photo: photo, _superpixels),
    Case("slic/float32", lambda photo: photo / np.float32(255), _superpixels),
    Case("region_graph", lambda photo: (photo, workloads.squares(photo)), _spread(fs.region_graph)),
    Case("normalized_cut", lambda photo: (photo, 8), _spread(fs.normalized_cut), 2),
    Case(
        "spectral_embedding",
        lambda photo: (fs.affinity(photo), 7),
        _spread(fs.spectral_embedding),
        0.16,
    ),
    Case("hierarchy", lambda photo: photo, fs.hierarchy),
    Case("object_proposals", lambda photo: photo, fs.object_proposals),
    Case("distance_field/fstar", _costs, _field("fstar")),
    Case("distance_field/volume", _volume_costs, _field("auto"), count_pixels=np.size),
    Case("distance_field/wild", workloads.wild_costs, _field("auto"), 2),
    Case("distance_field/maze", workloads.maze, _field("auto"), 0.5),
    Case("shortest_path/fstar", _costs, _corner_to_corner("fstar")),
    Case("shortest_path/volume", _volume_costs, _corner_to_corner("auto"), 2, np.size),
    Case("shortest_path/wild", workloads.wild_costs, _corner_to_corner("auto"), 2),
    Case("shortest_path/maze", workloads.maze, _corner_to_corner("auto"), 0.5),
    Case("shortest_path/astar", _costs, _corner_to_corner("astar")),
    Case("shortest_path/dijkstra", _costs, _corner_to_corner("dijkstra")),
    Case("livewire", lambda photo: photo, _whole_livewire_map),
    Case(
        "ridge_cost", lambda photo: (workloads.grey(photo), 5), _spread(fs.ridge_cost, bright=False)
    ),
    Case("seam", _costs, fs.seam),
)


def select(cases: Sequence[Case], words: Sequence[str]) -> list[Case]:
    """The cases whose names contain any of the words; all of them if there is none."""
    chosen = [case for case in cases if not words or any(w.lower() in case.name for w in words)]
    if not chosen:
        names = ", ".join(case.name for case in cases)
        raise ValueError(f"no case matches {' or '.join(map(repr, words))}. There are: {names}")
    return chosen
