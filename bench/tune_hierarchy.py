"""Fit the weights of `fs.hierarchy` on BSDS500 train: ``python -m bench.tune_hierarchy``.

Each pass merges with the weights so far, and fits a logistic model to the borders that arise. A
border's target is the chance that a person puts pixels from its two sides in different regions.
It prints the table for ``fastseg/regions/border_weights.py``.
"""

import itertools
import sys
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import numpy as np
import scipy.ndimage
import scipy.special
import skimage.measure

from bench import data
from fastseg._inputs import as_image
from fastseg.labels.pooling import Mosaic
from fastseg.regions.agglomeration import (
    BorderModel,
    RegionSums,
    find_parents,
    group_leaves,
    sum_rows,
)
from fastseg.regions.border_weights import FEATURES, FLOORS
from fastseg.regions.boundary_strength import with_eigenvectors
from fastseg.regions.leaves import measure_leaves

_PASSES, _RIDGE, _SCENES = 2, 1e-4, 200
_REGIONS = (300, 150, 75, 38, 18, 9, 4)


class Example(NamedTuple):
    mosaic: Mosaic
    leaves: RegionSums
    has_color: bool
    overlaps: np.ndarray  # Of each leaf with each of each person's regions.


def example(picture: np.ndarray, people: list[np.ndarray]) -> Example:
    mosaic, *rest, _ = measure_leaves(
        as_image(picture, "auto", None, None), None, 1, "lab", None, 0, 1
    )
    counts = [mosaic.count_inside(one.astype("i4", "C"), one.max() + 1, (1, 1)) for one in people]
    return Example(mosaic, *rest, np.hstack(counts))


def drawn_scene(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Ellipses on a plain ground, as under a microscope; and their regions."""
    side, count = (round(np.exp(rng.uniform(*np.log(ends)))) for ends in ((32, 500), (1, 80)))
    points, shapes = np.indices((side, side)).reshape(2, -1).T, np.zeros(side * side, int)
    radius = max(4, side * rng.uniform(0.05, 0.3) / count**0.5)
    for shape in range(count):
        stretch = (np.eye(2) + rng.normal(0, 0.2, (2, 2))) / radius
        shapes[np.hypot(*((points - rng.uniform(0, side, 2)) @ stretch).T) < 1] = shape + 1
    tones = rng.uniform(0.4, 1, (count + 1, rng.choice([1, 1, 1, 1, 3])))
    tones[0] = rng.choice([0.1, 1.3])
    clean = tones[shapes].reshape(side, side, -1)
    clean = scipy.ndimage.gaussian_filter(clean, rng.uniform(0, 1.2), axes=(0, 1))
    picture = rng.normal(clean, rng.choice([0, 0.02, 0.06, 0.15, 0.3]))
    return picture, skimage.measure.label(shapes.reshape(side, side) + 1, connectivity=1)


def training_set(root: Path) -> Iterator[Example]:
    """Each photograph, in colour and in grey, a quarter of those with noise; and drawn scenes."""
    rng = np.random.default_rng(0)
    for i, (photo, people) in enumerate(data.segmented_photographs(root, "train")):
        yield example(photo, people)
        yield example(rng.normal(photo.mean(axis=2), 20 * (i % 4 == 0)), people)
    for picture, regions in (drawn_scene(rng) for _ in range(_SCENES)):
        yield example(picture, [regions])


def _borders(one: Example, model: BorderModel) -> Iterator[tuple[np.ndarray, ...]]:
    """At several cuts: the features, targets and lengths."""
    leaves, count = with_eigenvectors(one.leaves, model), one.mosaic.regions
    parents = find_parents(count, leaves.merges(model, 0.4))
    for regions in _REGIONS:
        groups = group_leaves(parents, count, max(0, count - regions))
        merged, shares = leaves.grouped(groups)[0], sum_rows(one.overlaps, groups, groups.max() + 1)
        shares /= shares.sum(axis=1, keepdims=True)
        people = one.overlaps.sum() / one.mosaic.rows.size
        together = people * np.prod(shares[merged.edges], axis=1).sum(axis=1)
        yield merged.features(FLOORS), 1 - together, merged.borders[:, 0]


def fit_logistic(
    table: np.ndarray, targets: np.ndarray, weights: np.ndarray, ridge: float
) -> np.ndarray:
    """By Newton's method. The bias comes last."""
    table, weights = np.column_stack([table, np.ones(len(table))]), weights / weights.sum()
    fitted = np.zeros(table.shape[1])
    for _ in range(10):
        chances = scipy.special.expit(table @ fitted)
        curvature = (table.T * (weights * chances * (1 - chances))) @ table
        slope = table.T @ (weights * (chances - targets)) + ridge * fitted
        fitted -= np.linalg.solve(curvature + ridge * np.eye(len(fitted)), slope)
    return fitted


def fit(examples: list[Example]) -> BorderModel:
    start = np.zeros(2 * len(FEATURES) + 1, np.float32)
    start[:12:2] = start[-3] = 0.3  # The finest cues, and the smaller area.
    model = BorderModel(FLOORS, start)
    for _ in range(_PASSES):
        with ThreadPoolExecutor() as pool:
            found = pool.map(list, [_borders(one, model) for one in examples])
        rows = itertools.chain.from_iterable(found)
        features, targets, lengths = map(np.concatenate, zip(*rows, strict=True))
        table = np.stack([features, features * features[:, -1:]], axis=2).reshape(len(features), -1)
        model = BorderModel(FLOORS, fit_logistic(table, targets, lengths, _RIDGE).astype("f4"))
    return model


if __name__ == "__main__":
    if not (folder := data.folder()):
        sys.exit("set FASTSEG_DATA to the folder of the public data; see docs/development.md")
    everything = list(training_set(folder))
    models = [fit([one for one in everything if one.has_color == kind]) for kind in (True, False)]
    weights = np.array([model.weights for model in models], float).round(2) + 0
    for name, pairs in zip(FEATURES, weights[:, :-1].reshape(2, -1, 2).swapaxes(0, 1), strict=True):
        print(f'    "{name}": {tuple(map(tuple, pairs.tolist()))},')
    print(f"_BIAS = {tuple(weights[:, -1].tolist())}")
