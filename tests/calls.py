"""A call of each public function on a colour image, for the tests of what they all promise."""

import dataclasses

import numpy as np

import fastseg as fs
from fastseg.benchmark import workloads


def _tones(image, workers):
    dark, bright, across = np.moveaxis(np.asarray(image), -1, 0)
    return fs.grid_max_flow(dark, bright, {(0, 1): across, (1, 0): across}, workers=workers)


def _graph(image, workers):
    problem = workloads.irregular_graph(np.asarray(image).astype(np.uint8), 500, 20)
    return fs.max_flow(*problem, edge_flows=True, workers=workers)


def _energy(method):
    return lambda image, workers: fs.minimize_energy(
        image, 9, method=method, max_iter=3, workers=workers
    )


def _seeds(image):
    return workloads.strokes(np.asarray(image))


CALLS = {
    "pixel_features": lambda image, workers: fs.pixel_features(
        image, position=1, gradient=1, texture=1, workers=workers
    ),
    "kmeans": lambda image, workers: fs.kmeans(image, 6, workers=workers),
    "kmeans_of_floats": lambda image, workers: fs.kmeans(
        np.sqrt(image, dtype=float), 6, workers=workers
    ),
    "gaussian_mixture": lambda image, workers: fs.gaussian_mixture(image, 3, workers=workers),
    "mean_shift": lambda image, workers: fs.mean_shift(image, workers=workers),
    "slic": lambda image, workers: fs.slic(image, 90, workers=workers),
    "grabcut": lambda image, workers: fs.grabcut(image, (5, 5, 200, 300), workers=workers),
    "gradient": lambda image, workers: fs.gradient(image, workers=workers),
    "non_max_suppression": lambda image, workers: fs.non_max_suppression(
        fs.gradient(image), workers=workers
    ),
    "hysteresis": lambda image, workers: fs.hysteresis(
        np.asarray(image)[..., 0], 90, 150, workers=workers
    ),
    "edge_contours": lambda image, workers: [
        dataclasses.astuple(contour) for contour in fs.edge_contours(image, workers=workers)
    ],
    "canny": lambda image, workers: fs.canny(image, workers=workers),
    "mean_shift_filter": lambda image, workers: fs.mean_shift_filter(image, 3, 16, workers=workers),
    "mean_shift_segment": lambda image, workers: fs.mean_shift_segment(image, 3, workers=workers),
    "region_graph": lambda image, workers: fs.region_graph(image, _seeds(image), workers=workers),
    "affinity": lambda image, workers: fs.affinity(image, sigma_texture=None, workers=workers).data,
    "normalized_cut": lambda image, workers: fs.normalized_cut(image, 5, workers=workers),
    "spectral_embedding": lambda image, workers: fs.spectral_embedding(
        fs.affinity(image[:90, :90]), 3, workers=workers
    ),
    "hierarchy": lambda image, workers: fs.hierarchy(image, workers=workers),
    "segment": lambda image, workers: fs.segment(image, scale=2, workers=workers),
    "object_proposals": lambda image, workers: fs.object_proposals(image, workers=workers),
    "graph_cut": lambda image, workers: fs.graph_cut(image, _seeds(image), workers=workers),
    "refine": lambda image, workers: fs.refine(image, image, class_axis=-1, workers=workers),
    "distance_field": lambda image, workers: fs.distance_field(
        np.asarray(image)[..., 0], (5, 5), workers=workers
    ),
    "shortest_path": lambda image, workers: fs.shortest_path(
        np.asarray(image)[..., 0], (0, 0), np.subtract(np.shape(image)[:2], 9), workers=workers
    ),
    "nearest_of_several": lambda image, workers: fs.distance_field(
        np.asarray(image)[..., 0] // 64, [(5, 5), (19, 9), (0, 18)], workers=workers
    ),
    "seam": lambda image, workers: fs.seam(np.asarray(image)[..., 0], workers=workers),
    "edge_cost": lambda image, workers: fs.edge_cost(image, workers=workers),
    "ridge_cost": lambda image, workers: fs.ridge_cost(image, (3, 9), bright=True, workers=workers),
    "centerline": lambda image, workers: fs.centerline(
        np.asarray(image)[..., 0] >= 0, (0, 0), (19, 15), workers=workers
    ),
    "grid_max_flow": _tones,
    "max_flow": _graph,
    **{method: _energy(method) for method in ("expansion", "icm", "anneal", "mean_field", "bp")},
}


def assert_same(first, second):
    if dataclasses.is_dataclass(first):
        first, second = dataclasses.asdict(first), dataclasses.asdict(second)
    np.testing.assert_equal(first, second)
