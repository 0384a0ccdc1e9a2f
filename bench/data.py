"""The public data sets, from the folder that FASTSEG_DATA names."""

import csv
import os
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import PIL.Image
import scipy.io

import fastseg as fs
from fastseg.benchmark.workloads import EnergyProblem


def folder() -> Path | None:
    named = os.environ.get("FASTSEG_DATA")
    return Path(named) if named and Path(named).is_dir() else None


def stereo_energy(root: Path, name: str) -> EnergyProblem:
    arrays = np.load(root / "mrf" / f"{name}.npz")
    weights = {(0, 1): arrays["right"], (1, 0): arrays["down"]}
    return EnergyProblem(arrays["unary"], arrays["pairwise"], weights)


def stent(root: Path) -> np.ndarray:
    return np.load(root / "volumes" / "stent.npz")["arr_0"]


def aorta_strokes() -> np.ndarray:
    """Seeds for `stent`: in each of two slices, one stroke in the aorta and two outside it."""
    seeds = np.zeros((256, 128, 128), np.uint8)
    for plane, row, column in ((150, 43, 74), (245, 94, 56)):
        seeds[plane, row - 1 : row + 2, column - 6 : column + 6] = 1
        seeds[plane, 20, 5:120] = seeds[plane, 112:115, 20:120] = 2
    return seeds


def scribbled_photographs(root: Path) -> Iterator[tuple[np.ndarray, np.ndarray, np.ndarray]]:
    """Each photograph, its seeds, and its truth: 255 object, 0 background, 128 not scored."""
    for path in sorted((root / "grabcut" / "images").iterdir()):
        seeds, truth = (
            root / "grabcut" / kind / f"{path.stem}.png" for kind in ("scribbles", "truth")
        )
        with PIL.Image.open(path) as a, PIL.Image.open(seeds) as b, PIL.Image.open(truth) as c:
            yield np.array(a.convert("RGB")), np.array(b), np.array(c.convert("L"))


def boxes(root: Path, looser: int = 0) -> list[np.ndarray]:
    """The box of each of `scribbled_photographs`, grown by some pixels."""
    with (root / "grabcut" / "boxes.csv").open(encoding="utf-8") as file:
        rows = {name: corners for name, *corners in csv.reader(file)}
    growth = np.multiply((-1, -1, 1, 1), looser)
    paths = sorted((root / "grabcut" / "images").iterdir())
    return [np.maximum(np.array(rows[path.stem], int) + growth, 0) for path in paths]


def segmented_photographs(
    root: Path, split: str, kind: str = "Segmentation"
) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
    """Each BSDS500 photograph of "train" or "val", and people's regions or "Boundaries"."""
    for path in sorted((root / "bsds500" / "images" / split).glob("*.jpg")):
        people = scipy.io.loadmat(root / "bsds500" / "groundTruth" / split / f"{path.stem}.mat")
        with PIL.Image.open(path) as image:
            yield np.array(image), [one[kind][0, 0] for one in people["groundTruth"][0]]


def known_answers(
    root: Path, kind: str
) -> Iterator[tuple[np.ndarray, np.ndarray, list[np.ndarray]]]:
    """For the benchmark's five examples: a boundary map, segmentations, and people's ``kind``."""
    folder = root / "bsds500" / "known-answers"
    for path in sorted((folder / "png").iterdir()):
        scales, people = (
            scipy.io.loadmat(folder / name / f"{path.stem}.mat")[name][0]
            for name in ("segs", "groundTruth")
        )
        with PIL.Image.open(path) as strength:
            yield np.array(strength) / 255, scales, [one[kind][0, 0] for one in people]


def intersection_over_union(found: np.ndarray, truth: np.ndarray) -> float:
    return fs.metrics.iou(found, truth == 255, mask=truth != 128)
