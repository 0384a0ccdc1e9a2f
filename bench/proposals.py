"""The recall of object proposals on the GrabCut photographs, beside the peers."""

import itertools
import time
from pathlib import Path

import cv2
import numpy as np

import fastseg as fs
from bench import data

_COUNTS = (1, 10, 100, 1000)


def selective_search(photo: np.ndarray) -> np.ndarray:
    search = cv2.ximgproc.segmentation.createSelectiveSearchSegmentation()
    search.setBaseImage(cv2.cvtColor(photo, cv2.COLOR_RGB2BGR))
    search.switchToSelectiveSearchFast()
    left, top, width, height = search.process().T
    return np.stack([top, left, top + height, left + width], axis=1)


def blind_grid(photo: np.ndarray) -> np.ndarray:
    """100 boxes: ten spans of each axis, the large and central first."""
    spans = [
        (middle - length / 2, middle + length / 2)
        for length, middles in (
            (0.7, (0.5, 0.35, 0.65)),
            (0.5, (0.5, 0.35, 0.65)),
            (0.9, (0.5,)),
            (0.35, (0.5, 0.35, 0.65)),
        )
        for middle in middles
    ]
    pairs = sorted(itertools.product(range(len(spans)), repeat=2), key=max)
    boxes = np.array([(spans[row], spans[column]) for row, column in pairs]).transpose(0, 2, 1)
    return (boxes * photo.shape[:2]).reshape(-1, 4)


def score_proposals(root: Path) -> None:
    """At an intersection over union of 0.7 with the bounding box of the truth."""
    photographs = [
        (photo, fs.region_graph(truth, np.where(truth == 255, 0, -1)).box)
        for photo, _, truth in data.scribbled_photographs(root)
    ]
    methods = {
        "`object_proposals`": lambda photo: fs.object_proposals(photo).boxes,
        "OpenCV's fast selective search": selective_search,
        "a blind grid of 100": blind_grid,
    }
    print(f"| boxes | {' | '.join(map(str, _COUNTS))} | seconds a photograph |\n|" + " --- |" * 6)
    for name, method in methods.items():
        start = time.perf_counter()
        found = [(method(photo), truth) for photo, truth in photographs]
        seconds = (time.perf_counter() - start) / len(found)
        recalls = [np.mean([fs.metrics.box_recall(b[:n], t) for b, t in found]) for n in _COUNTS]
        print(f"| {name} | {' | '.join(f'{x:.2f}' for x in [*recalls, seconds])} |")
