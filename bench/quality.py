"""Score the methods on the public data in FASTSEG_DATA: ``python -m bench.quality [NAME...]``."""

import functools
import itertools
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np
import scipy.ndimage
import skimage.data
import skimage.measure
import skimage.segmentation
import sklearn.cluster
import sklearn.mixture

import fastseg as fs
from bench import data
from bench.bsds import score_bsds
from bench.clustering_peers import fast_slic_labels
from bench.peers import opencv_grabcut
from bench.proposals import score_proposals

_CUT_OPTIONS: tuple[dict[str, Any], ...] = (
    {},
    {"connected": 1},
    {"refits": 0},
    {"prior": 0, "refits": 0},
    {"model": "mixture"},
)
_METHODS = ("auto", "expansion", "swap", "bp", "anneal", "mean_field", "icm")


def score_graph_cut(root: Path) -> None:
    photographs = list(data.scribbled_photographs(root))
    print("| `graph_cut` options | mean IoU |\n| --- | --- |")
    for options in _CUT_OPTIONS:
        scores = [
            data.intersection_over_union(fs.graph_cut(image, seeds, **options) == 1, truth)
            for image, seeds, truth in photographs
        ]
        spelled = ", ".join(f"`{name}={value}`" for name, value in options.items())
        print(f"| {spelled or 'defaults'} | {statistics.mean(scores):.3f} |")


def score_grabcut(root: Path) -> None:
    photographs = list(data.scribbled_photographs(root))

    def mean_score(cut: Any, looser: int) -> float:
        return statistics.mean(
            data.intersection_over_union(cut(image, box), truth)
            for (image, _, truth), box in zip(photographs, data.boxes(root, looser), strict=True)
        )

    print("| boxes | `grabcut` | with `rng` from 1 to 9 | OpenCV |\n|" + " --- |" * 4)
    for looser in (0, 20):
        first, *others = (
            mean_score(functools.partial(fs.grabcut, rng=r), looser) for r in range(10)
        )
        theirs = mean_score(lambda *both: opencv_grabcut(both), looser)
        spread = f"{min(others):.3f} to {max(others):.3f}"
        print(f"| {looser} pixels looser | {first:.3f} | {spread} | {theirs:.3f} |")


def score_slic(root: Path) -> None:
    """On each photograph, ours is asked for as many regions as the peer made."""
    photographs = list(data.segmented_photographs(root, "val"))
    peers = {"fast-slic": fast_slic_labels, "scikit-image": skimage.segmentation.slic}
    print("| peer | regions | its accuracy | `slic` |\n|" + " --- |" * 4)
    for (name, peer), asked in itertools.product(peers.items(), (100, 400, 1600)):
        rows = []
        for image, truths in photographs:
            theirs = peer(image, asked)
            count = len(np.unique(theirs))
            both = theirs, fs.slic(image, count)
            rows.append([count, *(fs.metrics.achievable_accuracy(found, truths) for found in both)])
        print("| {} | {:.0f} | {:.4f} | {:.4f} |".format(name, *np.mean(rows, axis=0)))


def _texture_mosaics() -> Iterator[tuple[np.ndarray, np.ndarray]]:
    """Brick, grass and gravel at equal mean brightness, in each order, as two halves and a disc."""
    textures = [getattr(skimage.data, name)() for name in ("brick", "grass", "gravel")]
    rows, columns = np.indices((512, 512))
    truth = np.where(np.hypot(rows - 256, columns - 256) < 128, 2, columns >= 256)
    for order in itertools.permutations(textures):
        yield np.choose(truth, [texture - texture.mean() + 128 for texture in order]), truth


def score_clustering(root: Path) -> None:
    photographs = [image for image, _ in data.segmented_photographs(root, "val")][::5]
    tables = [image.reshape(-1, 3).astype(np.float64) for image in photographs]
    print("| with defaults | mean | worst |\n| --- | --- | --- |")
    for k in (8, 64):
        ratios = [
            fs.kmeans(image, k).inertia
            / sklearn.cluster.KMeans(k, n_init=3, random_state=0).fit(table).inertia_
            for image, table in zip(photographs, tables, strict=True)
        ]
        print(
            f"| inertia over scikit-learn's, k = {k} | {np.mean(ratios):.3f} | {max(ratios):.3f} |"
        )
    gains = [
        fs.gaussian_mixture(image, 5).log_likelihood
        - sklearn.mixture.GaussianMixture(5, random_state=0).fit(table).score(table)
        for image, table in zip(photographs, tables, strict=True)
    ]
    print(f"| likelihood minus scikit-learn's, k = 5 | {np.mean(gains):+.3f} | {min(gains):+.3f} |")
    shares = [
        fs.metrics.achievable_accuracy(fs.kmeans(features, 3, rng=rng).labels, truth)
        for mosaic, truth in _texture_mosaics()
        for features in [fs.pixel_features(mosaic, texture=1)]
        for rng in range(50)
    ]
    print(f"| texture mosaics, share of pixels right | {np.mean(shares):.3f} | {min(shares):.3f} |")


def score_livewire(root: Path) -> None:
    """With a click at every 110th point of each true outline."""
    ours, theirs = [], []
    for image, _, truth in data.scribbled_photographs(root):
        outlines = skimage.measure.find_contours(
            scipy.ndimage.gaussian_filter(truth / 255, 0.7), 0.5
        )
        outline, away = max(outlines, key=len).round().astype(int), np.ones(truth.shape, bool)
        away[tuple(outline.T)] = False
        near = scipy.ndimage.distance_transform_edt(away) <= 2
        wire, scissors, cuts = fs.Livewire(image), cv2.segmentation.IntelligentScissorsMB(), []
        scissors.applyImage(image)
        wire.anchor(outline[0])
        for start, goal in itertools.pairwise(outline[::110]):
            wire.anchor(goal)
            scissors.buildMap(start[::-1].tolist())
            cuts.append(scissors.getContour(goal[::-1].tolist()).reshape(-1, 2)[:, ::-1])
        ours.append(near[tuple(wire.contour().points.T)].mean())
        theirs.append(near[tuple(np.concatenate(cuts).T)].mean())
    print(f"Within 2 pixels: Livewire {np.mean(ours):.3f}, OpenCV {np.mean(theirs):.3f}")


def score_energies(root: Path) -> None:
    print("| method | Tsukuba | seconds | Venus | seconds |\n|" + " --- |" * 5)
    energies = [data.stereo_energy(root, name) for name in ("tsukuba", "venus")]
    for method in _METHODS:
        cells = [f"`{method}`"]
        for energy in energies:
            start = time.perf_counter()
            found = fs.minimize_energy(*energy, method=method)
            bound = f" (bound {found.lower_bound:,.0f})" if found.lower_bound else ""
            cells += [f"{found.energy:,}{bound}", f"{time.perf_counter() - start:.2f}"]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    if not (folder := data.folder()):
        sys.exit("set FASTSEG_DATA to the folder of the public data; see docs/development.md")
    for score in (
        score_bsds,
        score_proposals,
        score_graph_cut,
        score_grabcut,
        score_slic,
        score_clustering,
        score_livewire,
        score_energies,
    ):
        if score.__name__.endswith(tuple(sys.argv[1:] or [""])):
            score(folder)
            print()
