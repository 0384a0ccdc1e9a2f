"""Fit the weights of `fs.objectness` on BSDS500 train: ``python -m bench.tune_proposals``.

That set marks regions and not objects. So an object is taken to be a connected group of the regions
that lie mostly off the picture's border, or one large such region. It prints the table for
``fastseg/regions/objectness.py``.
"""

import sys

import numpy as np
import scipy.ndimage

import fastseg as fs
from bench import data
from bench.tune_hierarchy import fit_logistic
from fastseg.regions.object_proposals import search_boxes
from fastseg.regions.objectness import WEIGHTS, Outlines

_PASSES, _RIDGE = 2, 1e-5


def object_boxes(regions: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """(n, 2, 2) corners, and how much each counts."""
    sizes = np.bincount(regions.ravel())
    border = np.concatenate([regions[0], regions[-1], regions[:, 0], regions[:, -1]])
    is_inner = np.bincount(border, minlength=len(sizes)) < 0.7 * np.sqrt(sizes)
    groups, _ = scipy.ndimage.label(is_inner[regions])
    found = [
        (box.reshape(2, 2), worth)
        for labels, worth in ((groups, 1), (regions * is_inner[regions], 0.3))
        for graph in [fs.region_graph(labels, labels.astype(int) - 1)]
        for box in graph.box[graph.size > 0.003 * regions.size]
    ]
    return np.reshape([box for box, _ in found], (-1, 2, 2)), np.array([w for _, w in found])


def targets(boxes: np.ndarray, people: list[np.ndarray]) -> np.ndarray:
    """The share of the people for whom each box fits an object."""
    total = np.zeros(len(boxes))
    for truths, worth in map(object_boxes, people):
        a, b = boxes[:, None], truths[None]
        sides = np.minimum(a[:, :, 1], b[:, :, 1]) - np.maximum(a[:, :, 0], b[:, :, 0])
        shared, areas = (
            sides.clip(0).prod(axis=2),
            sum(np.diff(c, axis=2).prod(axis=(2, 3)) for c in (a, b)),
        )
        fits = ((shared / (areas - shared) - 0.6) / 0.3).clip(0, 1)
        total += (fits * worth).max(axis=1, initial=0)
    return total / len(people)


if __name__ == "__main__":
    if not (folder := data.folder()):
        sys.exit("set FASTSEG_DATA to the folder of the public data; see docs/development.md")
    examples = [
        (Outlines.of(fs.hierarchy(photo, scale=2), 1), people)
        for photo, people in data.segmented_photographs(folder, "train")
    ]
    for _ in range(_PASSES):
        found = [(*example, search_boxes(example[0], 1)[0]) for example in examples]
        table = np.concatenate([outlines.features(boxes, 1) for outlines, _, boxes in found])
        wanted = np.concatenate([targets(boxes, people) for _, people, boxes in found])
        fitted = fit_logistic(table, wanted, np.ones(len(wanted)), _RIDGE)
        WEIGHTS.update(zip(WEIGHTS, fitted, strict=True))
    for name, weight in WEIGHTS.items():
        print(f'    "{name}": {weight:.2f},')
