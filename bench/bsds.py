"""Boundaries and regions on BSDS500 val, beside the peers, and the precision-recall plot."""

import time
from collections.abc import Callable
from pathlib import Path

import cv2
import matplotlib.figure
import numpy as np
import skimage.color
import skimage.feature
import skimage.segmentation

import fastseg as fs
from bench import data
from fastseg.labels.boundaries import find_boundaries

Method = Callable[[np.ndarray], np.ndarray]

_PLOT = Path(__file__).parent.parent / "docs" / "figures" / "precision-recall.png"


def _thinned(sigma: float, convert: Method = np.asarray) -> Method:
    def strength(photo: np.ndarray) -> np.ndarray:
        thinned = fs.non_max_suppression(fs.gradient(convert(photo), sigma))
        return thinned / thinned.max()

    return strength


def _opencv_canny(photo: np.ndarray) -> np.ndarray:
    """It has no defaults; these are the thresholds of its tutorial."""
    return cv2.Canny(cv2.cvtColor(photo, cv2.COLOR_RGB2GRAY), 100, 200) > 0


_EDGES: dict[str, Method] = {
    "hierarchy": lambda photo: fs.hierarchy(photo).boundaries,
    **{f"thinned gradient, sigma {sigma}": _thinned(sigma) for sigma in (1.4, 2.5)},
    "thinned gradient of CIELAB, sigma 2": _thinned(2, fs.pixel_features),
    "canny": fs.canny,
    "scikit-image canny": lambda photo: skimage.feature.canny(skimage.color.rgb2gray(photo)),
    "OpenCV Canny": _opencv_canny,
}
_REGIONS: dict[str, Method] = {
    "segment": fs.segment,
    "normalized_cut, 12 regions": lambda photo: fs.normalized_cut(photo, 12),
    "mean_shift_segment": fs.mean_shift_segment,
    "slic, 20 regions": lambda photo: fs.slic(photo, 20),
    "kmeans, 5 on features": lambda photo: (
        fs.kmeans(fs.pixel_features(photo, position=0.5, texture=0.2), 5).labels
    ),
    "scikit-image felzenszwalb, scale 500": lambda photo: skimage.segmentation.felzenszwalb(
        photo, 500, min_size=300
    ),
    "scikit-image slic, 20 regions": lambda photo: skimage.segmentation.slic(photo, 20),
}


def _draw(curves: dict[str, fs.metrics.BoundaryScores]) -> None:
    figure = matplotlib.figure.Figure((9.5, 5.5), layout="constrained")
    axes, (recall, precision) = figure.subplots(), np.mgrid[0.01:1:100j, 0.01:1:100j]
    f_measures = 2 * recall * precision / (recall + precision)
    axes.clabel(axes.contour(recall, precision, f_measures, np.arange(2, 10) / 10, colors="0.85"))
    markers = iter("oXP^vsD*<>")
    for name, scores in curves.items():
        found, style = scores.recall > 0, "-" if np.ptp(scores.recall) else next(markers)
        axes.plot(
            scores.recall[found], scores.precision[found], style, label=f"{scores.ods:.3f} {name}"
        )
    axes.set(xlim=(0, 1), ylim=(0, 1), xlabel="recall", ylabel="precision", aspect=1)
    axes.set_title("Boundaries on BSDS500 val")
    figure.legend(loc="outside right center", title="ODS")
    figure.savefig(_PLOT, dpi=90)


def score_bsds(root: Path) -> None:
    photographs, regions = zip(*data.segmented_photographs(root, "val"), strict=True)
    drawn = [people for _, people in data.segmented_photographs(root, "val", "Boundaries")]
    people, curves = [len(truths) for truths in regions], {}
    print("| method | ODS | OIS | AP | covering | PRI | VI | seconds to score |\n|" + " --- |" * 8)
    for name, method in (_EDGES | _REGIONS).items():
        results, cells = [method(photo) for photo in photographs], [""] * 3
        if name in _REGIONS:
            measures = (
                fs.metrics.covering,
                fs.metrics.rand_index,
                fs.metrics.variation_of_information,
            )
            means = [
                np.average(list(map(measure, results, regions, strict=True)), weights=weights)
                for measure, weights in zip(measures, (people, None, None), strict=True)
            ]
            cells = [f"{mean:.3f}" for mean in means]
            results = [find_boundaries(labels) for labels in results]
        start = time.perf_counter()
        scores = curves[name] = fs.metrics.boundary_benchmark(results, drawn)
        seconds = time.perf_counter() - start
        sweep = [f"{scores.ois:.3f}", f"{scores.ap:.3f}"] if np.ptp(scores.recall) else ["", ""]
        print(
            f"| {' | '.join([name, f'{scores.ods:.3f}', *sweep, *cells, f'{seconds:.0f}'])} |",
            flush=True,
        )
    _draw(curves)
