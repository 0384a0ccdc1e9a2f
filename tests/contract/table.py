"""Arguments for each public function and stateful class, made from one grey picture."""

import dataclasses
import importlib.util
import inspect

import numpy as np
import scipy.sparse

import fastseg as fs

MODULES = {"": fs, "metrics.": fs.metrics, "draw.": fs.draw, "io.": fs.io}
if importlib.util.find_spec("dask"):
    MODULES["distributed."] = fs.distributed


def _does_work(value):
    is_result = dataclasses.is_dataclass(value) or (
        inspect.isclass(value) and issubclass(value, Exception)
    )
    return callable(value) and not is_result


PUBLIC = {
    prefix + name: getattr(module, name)
    for prefix, module in MODULES.items()
    for name in module.__all__
    if _does_work(getattr(module, name))
}


def picture(shape):
    """Whole numbers that fit every dtype: a bright corner, with noise."""
    bright = np.indices(shape).sum(axis=0) > sum(shape) / 2
    return (np.random.default_rng(0).integers(20, size=shape) + 80 * bright).astype(float)


def _file(name, image):
    fs.io.write_image(name, image, overwrite=True)
    return name


def _each(names, given):
    return dict.fromkeys(names, given)


def arguments(name, image):
    shape, size = image.shape, image.size
    start, goal = np.zeros(2), np.maximum(np.subtract(shape, 1.0), 0)
    labels, seeds = np.indices(shape)[1] // 4 * 1.0, np.zeros(shape)
    seeds.flat[:1], seeds.flat[-1:] = 2, 1
    half, box = (labels > 1) * 1.0, np.array([*goal // 3, *shape])
    chain = np.diag(image.ravel()[:12][1:], 1)
    on_image, on_cost = {"image": image}, {"cost": image}
    on_labels, on_graph = {"labels": labels, "truths": half}, {"affinity": chain + chain.T}
    ends = {"start": start, "goal": goal}
    on_grid = {"source": image, "sink": 9 * labels, "capacities": {(0, 1): 7, (1, 0): 7}}
    edges = np.stack([np.arange(size), np.arange(size)[::-1]], axis=1)
    on_edges = {
        "source": image.ravel(),
        "sink": 9 * labels.ravel(),
        "edges": edges,
        "capacities": image.ravel(),
    }
    two_classes = np.dstack([image, 1 + 9 * labels])
    plain = (
        "affinity canny canny_thresholds edge_contours edge_cost gradient hierarchy InteractiveCut "
    )
    plain += "Livewire mean_shift mean_shift_segment object_proposals segment draw.to_rgb"
    scored = "achievable_accuracy boundary_recall covering rand_index undersegmentation_error "
    scored += "variation_of_information"
    table = {
        **_each(plain.split(), on_image),
        **{f"metrics.{each}": on_labels for each in scored.split()},
        **_each(("get_config", "show_config"), {}),
        **_each(("kmeans", "gaussian_mixture"), {**on_image, "k": 2}),
        **_each(("slic", "normalized_cut"), {**on_image, "n_segments": 3}),
        **_each(("grid_max_flow", "GridFlow"), on_grid),
        **_each(("max_flow", "GraphFlow"), on_edges),
        **_each(("seam", "PathFinder"), on_cost),
        **_each(("metrics.iou", "metrics.dice"), {"found": half, "truth": half[:, ::-1]}),
        **_each(
            ("region_graph", "draw.boundaries", "draw.overlay", "draw.mean_colors"),
            {**on_image, "labels": labels},
        ),
        **_each(("objectness", "draw.boxes"), {**on_image, "boxes": box}),
        "centerline": {"region": np.ones(shape), **ends},
        "cut_value": {**on_graph, "labels": np.arange(len(chain)) // 3 * 1.0},
        "distance_field": {**on_cost, "sources": start},
        "grabcut": {**on_image, "box": box},
        "graph_cut": {**on_image, "seeds": seeds},
        "hysteresis": {"strength": image, "low": 10, "high": 90},
        "mean_shift_filter": {**on_image, "spatial_radius": 2, "range_radius": 30},
        "minimize_energy": {"unary": two_classes, "pairwise": 9},
        "minimum_cut": on_graph,
        "non_max_suppression": lambda: {"gradient": fs.gradient(image)},
        "pixel_features": {**on_image, "texture": 1, "gradient": 1},
        "refine": {"probabilities": two_classes, **on_image, "class_axis": -1},
        "ridge_cost": {**on_image, "width": 3, "bright": True},
        "shortest_path": {**on_cost, **ends},
        "spectral_embedding": {**on_graph, "n_vectors": 1},
        "metrics.boundary_benchmark": {
            "strengths": half[None],
            "truths": half[None],
            "thresholds": 2,
        },
        "metrics.box_recall": {"boxes": box, "truths": box},
        "draw.cutout": {**on_image, "region": half},
        "draw.path": {**on_image, "points": np.array([start, goal])},
        "draw.pixels": {**on_image, "where": half},
        "io.write_image": {"path": "a.npy", **on_image, "overwrite": True},
        "io.write_labels": {"path": "a.tif", "labels": labels, "overwrite": True},
        **_each(
            ("io.read_image", "io.read_labels", "io.read_seeds"),
            lambda: {"path": _file("a.npy", image)},
        ),
        "io.open_zarr": lambda: {"path": _file("a.zarr", image)},
    }
    found = table[name.removeprefix("distributed.")]
    return found() if callable(found) else dict(found)


_USES = {
    "GraphFlow": lambda network, _: network.solve(),
    "GridFlow": lambda network, _: network.solve(),
    "InteractiveCut": lambda cut, shape: cut.update(
        arguments("graph_cut", picture(shape))["seeds"]
    ),
    "Livewire": lambda wire, shape: (wire.anchor((0, 0)), wire.path_to(np.subtract(shape, 1))),
    "PathFinder": lambda finder, shape: finder.shortest_path((0, 0), np.subtract(shape, 1)),
}


def use(name, made, shape):
    return _USES[name](made, shape) if inspect.isclass(PUBLIC[name]) else made


def numbers_in(result):
    """All the arrays and numbers of a result, in order."""
    if dataclasses.is_dataclass(result):
        result = [value for key, value in vars(result).items() if not key.startswith(("_", "mask"))]
    if isinstance(result, list | tuple):
        return [array for part in result for array in numbers_in(part)]
    if result is None or isinstance(result, dict | str):
        return []
    return [result.data, result.indices] if scipy.sparse.issparse(result) else [np.asarray(result)]


def call(name, given, shape):
    return numbers_in(use(name, PUBLIC[name](**given), shape))
