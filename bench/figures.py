"""Redraw docs/figures: ``python -m bench.figures [NAME...]``.

The photographs are CC0 ones from scikit-image's wheel. The chart of ratios is read from
docs/performance.md. The precision-recall curves need FASTSEG_DATA, and take minutes.
"""

import re
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import dask.array as da
import matplotlib
import matplotlib.figure
import numpy as np
import PIL.Image
import skimage.data

import fastseg as fs
from bench import bsds, data
from fastseg import draw
from fastseg.benchmark.contact_sheet import Panel, lay_out

Pictures = dict[str, np.ndarray]  # By caption.

_DOCS = Path(__file__).parent.parent / "docs"
_CUP_BOX = (10, 70, 396, 488)
_CYAN = (0, 255, 255)
_CHARTED = {
    "canny": "Canny",
    "canny/float32": "Canny, float32",
    "kmeans/8": "k-means, 8-bit RGB",
    "gaussian_mixture": "Gaussian mixture, 8-bit RGB",
    "mean_shift_filter": "mean-shift filter",
    "slic": "SLIC",
    "normalized_cut": "normalized cut",
    "grid_max_flow/lambda500": "max-flow on a grid",
    "max_flow/lambda500": "max-flow on a graph",
    "minimize_energy/tsukuba": "alpha-expansion",
    "grabcut": "GrabCut",
    "distance_field/fstar": "distance field",
    "shortest_path/fstar": "shortest path",
    "shortest_path/astar": "A*",
    "livewire": "livewire",
    "edge_contours": "sub-pixel contours",
}

cup, cat = skimage.data.coffee(), skimage.data.chelsea()


def _in_ink(strength: np.ndarray) -> np.ndarray:
    return 255 - draw.to_rgb(strength * 1.0)


def _in_color(values: np.ndarray, colormap: str = "viridis") -> np.ndarray:
    return matplotlib.colormaps[colormap](draw.to_rgb(values)[..., 0], bytes=True)[..., :3]


def _paled_outside(inside: np.ndarray, photo: np.ndarray = cup) -> np.ndarray:
    return np.where(inside[..., None], photo, 200 + photo // 5)


def _with_paths(picture: np.ndarray, paths: list[Any], **style: Any) -> np.ndarray:
    for path in paths:
        picture = draw.path(picture, path, **{"color": _CYAN, "width": 3, **style})
    return picture


def _with_marks(picture: np.ndarray, points: list[tuple[int, int]]) -> np.ndarray:
    for color, width in (((255, 255, 255), 15), ((0, 0, 200), 11)):
        picture = _with_paths(picture, [[point] for point in points], color=color, width=width)
    return picture


def _cut_out(inside: np.ndarray, seeds: np.ndarray) -> np.ndarray:
    marked = draw.pixels(_paled_outside(inside), seeds == 1, color=_CYAN)
    return draw.pixels(marked, seeds == 2, color=(0, 0, 200))


def _cut_from_strokes() -> np.ndarray:
    seeds = np.zeros(cup.shape[:2], np.uint8)
    seeds[60:300, 290:296] = seeds[200:206, 100:300] = seeds[280:286, 290:450] = 1
    seeds[30:370, 30:36] = seeds[30:385, 540:546] = 2
    seeds[364:370, 30:135] = seeds[379:385, 410:546] = 2
    return _cut_out(fs.graph_cut(cup, seeds, connected=True) == 1, seeds)


def _cut_from_a_box(seeds: np.ndarray) -> np.ndarray:
    inside = fs.grabcut(cup, _CUP_BOX, seeds=seeds if seeds.any() else None)
    return draw.boxes(_cut_out(inside, seeds), _CUP_BOX, color=_CYAN, width=3)


def _traced_rim() -> np.ndarray:
    wire, clicks = fs.Livewire(cup), [(18, 290), (112, 408), (207, 295), (110, 173)]
    for click in clicks:
        wire.anchor(click, snap=3)
    return _with_marks(_with_paths(cup, [wire.contour(closed=True)]), clicks)


def overview() -> Pictures:
    return {
        "canny": _in_ink(fs.canny(cup, 2)),
        "slic": draw.boundaries(cup, fs.slic(cup, 200)),
        "segment": draw.boundaries(cup, fs.segment(cup), width=2),
        "graph_cut": _cut_from_strokes(),
    }


def edges() -> Pictures:
    eye = cat[70:150, 115:235]
    zoom = 5
    enlarged = eye.repeat(zoom, axis=0).repeat(zoom, axis=1)
    contours = [(c.points + 0.5) * zoom - 0.5 for c in fs.edge_contours(eye, min_points=12)]
    return {
        "gradient": _in_ink(fs.gradient(cup).magnitude),
        "canny": _in_ink(fs.canny(cup)),
        "edge_contours, enlarged": _with_paths(enlarged, contours, width=2),
    }


def clustering() -> Pictures:
    down, across = np.indices(cup.shape[:2])
    which = np.where(np.hypot(down - 200, across - 300) < 120, 2, across > 300)
    textures = (skimage.data.brick(), skimage.data.grass(), skimage.data.gravel())
    mosaic = np.choose(which, [np.tile(each, 2)[:400, :600] for each in textures])
    features = fs.pixel_features(mosaic, color=None, texture=1)
    return {
        "kmeans, 5 colours": draw.mean_colors(cup, fs.kmeans(cup, 5).labels),
        "mean_shift": draw.mean_colors(cup, fs.mean_shift(cup).labels),
        "kmeans on texture": draw.overlay(mosaic, fs.kmeans(features, 3).labels + 1, alpha=0.3),
    }


def regions() -> Pictures:
    return {
        "slic, 300 regions": draw.boundaries(cup, fs.slic(cup, 300)),
        "mean_shift_filter": fs.mean_shift_filter(cup, 8, 32).round().astype(np.uint8),
        "mean_shift_segment": draw.mean_colors(cup, fs.mean_shift_segment(cup)),
    }


def automatic() -> Pictures:
    tree, framed = fs.hierarchy(cup), cup
    colors = {(255, 230, 0): 8, _CYAN: 5, (0, 0, 200): 2}  # By width, so shared sides show.
    for box, (color, width) in zip(fs.object_proposals(tree, 3).boxes, colors.items(), strict=True):
        framed = draw.boxes(framed, box, color=color, width=width)
    return {
        "hierarchy": _in_ink(tree.boundaries**0.5),
        "segment": draw.boundaries(cup, fs.segment(cup), width=2),
        "object_proposals, best 3": framed,
    }


def normalized_cuts() -> Pictures:
    vectors = fs.spectral_embedding(fs.affinity(cup), 2).vectors.T.reshape(2, *cup.shape[:2])
    return {
        "first eigenvector": _in_color(vectors[0], "coolwarm"),
        "second eigenvector": _in_color(vectors[1], "coolwarm"),
        "normalized_cut, 8 parts": draw.boundaries(cup, fs.normalized_cut(cup, 8), width=2),
    }


def segmentation() -> Pictures:
    seeds = np.zeros(cup.shape[:2], np.uint8)
    seeds[25:110, 290:296] = seeds[278:284, 335:395] = 1
    return {
        "graph_cut, from strokes": _cut_from_strokes(),
        "grabcut, from a box": _cut_from_a_box(0 * seeds),
        "grabcut, corrected by two strokes": _cut_from_a_box(seeds),
    }


def _noisy_camera() -> np.ndarray:
    grey = skimage.data.camera()[40:381]
    return np.random.default_rng(0).normal(grey, 35).round().clip(0, 255)


def max_flow() -> Pictures:
    grey = _noisy_camera()
    terminals = abs(grey - 30), abs(grey - 170)
    cuts = {
        f"capacity {arc}": fs.grid_max_flow(*terminals, {(0, 1): arc, (1, 0): arc}).source_side
        for arc in (0, 80)
    }
    return {"a noisy picture": draw.to_rgb(grey)} | {k: draw.to_rgb(v) for k, v in cuts.items()}


def energies() -> Pictures:
    grey, levels = _noisy_camera(), np.arange(0, 256, 24, dtype=np.uint8)
    unary, steps = abs(grey[..., None] - levels), abs(levels[:, None] - levels.astype(int))
    pictures = {"a noisy picture": grey}
    for method in ("icm", "expansion"):
        found = fs.minimize_energy(unary, np.minimum(steps, 96) * 0.75, method=method)
        pictures[f"{method}: energy {found.energy:,.0f}"] = levels[found.labels]
    return {caption: draw.to_rgb(picture) for caption, picture in pictures.items()}


def paths() -> Pictures:
    cost = 1 + 100 * (1 - cup.mean(axis=-1) / 255) ** 2
    field = fs.distance_field(cost, (110, 20))
    routes = [field.path_to(goal) for goal in ((20, 590), (200, 590), (390, 400), (280, 370))]
    sources = [(110, 20), (130, 290), (300, 560), (350, 200)]
    nearest = draw.overlay(cup[..., 1], fs.distance_field(cost, sources).nearest, background=None)
    return {
        "paths, where bright is cheap": _with_marks(_with_paths(cup, routes), sources[:1]),
        "distance_field": _in_color(field.distance),
        "the nearest of four sources": _with_marks(nearest, sources),
    }


def tracing() -> Pictures:
    retina = skimage.data.retina()[150:750, 350:1250]
    cost = fs.ridge_cost(retina[..., 1], (4, 14), bright=False, mask=retina[..., 0] > 40)
    vessels = [fs.shortest_path(cost, (238, 0), goal).points for goal in ((155, 880), (418, 828))]
    return {
        "ridge_cost": draw.to_rgb(np.sqrt(np.minimum(cost, 1))),
        "vessels, each from its two ends": _with_paths(retina, vessels, width=4),
        "Livewire, from four clicks": _traced_rim(),
    }


def metrics() -> Pictures:
    truth = fs.segment(cup, 8)
    pictures = {"segment, as the reference": draw.overlay(cup, truth)}
    for name, found in {
        "normalized_cut": fs.normalized_cut(cup, 8),
        "slic": fs.slic(cup, 8),
    }.items():
        caption = f"{name}: covering {fs.metrics.covering(found, truth):.2f}"
        pictures[caption] = draw.overlay(cup, found)
    return pictures


def files() -> Pictures:
    labels = fs.segment(cat, 12)
    return {
        "draw.boundaries": draw.boundaries(cat, labels, width=2),
        "draw.overlay": draw.overlay(cat, labels),
        "draw.mean_colors": draw.mean_colors(cat, labels),
    }


def distributed() -> Pictures:
    image, side = da.from_array(cup, chunks=(200, 200, 3)), 200
    down, across = np.indices(cup.shape[:2]) // side
    results = {
        "six chunks": cup,
        "distributed.canny": _in_ink(fs.distributed.canny(image, 2).compute()),
        "distributed.slic": draw.boundaries(cup, fs.distributed.slic(image, 600).compute()),
    }
    return {
        caption: draw.boundaries(picture, 3 * down + across, color=(0, 110, 255), width=2)
        for caption, picture in results.items()
    }


def _draw_ratios(file: Path) -> None:
    table = (_DOCS / "performance.md").read_text("utf-8")
    rows = re.findall(r"^\| `(\S+)` \|.*?\|.*?\| ([^,;|]*).*\*\*(\S+)\*\*", table, re.MULTILINE)
    bars = sorted(
        (float(ratio), f"{_CHARTED[case]} ({peer.strip()})")
        for case, peer, ratio in rows
        if case in _CHARTED
    )
    ratios, names = zip(*bars, strict=True)
    figure = matplotlib.figure.Figure((8, 4.6), layout="constrained")
    axes, colors = figure.subplots(), ["#2a6f97" if ratio > 1 else "#c1440e" for ratio in ratios]
    axes.barh(names, np.subtract(ratios, 1), left=1, color=colors)
    for place, ratio in enumerate(ratios):
        axes.text(1.08 * max(ratio, 1), place, f"{float(f'{ratio:.2g}'):g}x", va="center")
    axes.set(xscale="log", xlim=(0.4, 2 * ratios[-1]), ylim=(-0.7, len(ratios) - 0.3))
    axes.set_xlabel("the fastest peer's time over fastseg's")
    axes.xaxis.set_major_formatter("{x:g}")
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(file, dpi=100)


_SHEETS: tuple[Callable[[], Pictures], ...] = (
    *(overview, edges, clustering, regions, automatic, normalized_cuts, segmentation),
    *(max_flow, energies, paths, tracing, metrics, files, distributed),
)

if __name__ == "__main__":
    wanted = sys.argv[1:]
    for sheet in _SHEETS:
        if (name := sheet.__name__.replace("_", "-")) in wanted or not wanted:
            panels = [Panel(caption, None, picture) for caption, picture in sheet().items()]
            picture = PIL.Image.fromarray(lay_out(panels, len(panels)))
            picture.save(_DOCS / "figures" / f"{name}.jpg", quality=82, optimize=True)
    if "ratios" in wanted or not wanted:
        _draw_ratios(_DOCS / "figures" / "ratios.png")
    if ("precision-recall" in wanted or not wanted) and (root := data.folder()):
        bsds.score_bsds(root)
