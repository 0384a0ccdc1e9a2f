"""The image commands: each turns its own options into a task."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

import fastseg as fs
from fastseg._arrays import Array, Shape
from fastseg.cli.batch import Job, Outcome, Task
from fastseg.cli.files import Companions
from fastseg.cli.objects import find_object
from fastseg.cli.options import AMOUNT, COUNT, PATH, Numbers, batch_command, choice, option
from fastseg.cli.tables import TABLES, Table, axis_names
from fastseg.io import formats

_SOLVER_CHUNK = 1 << 22  # Cuts and paths need much memory for each value.
_POINT = Numbers("[PLANE,]ROW,COLUMN")


def _columns(names: tuple[str, ...], rows: Array) -> Table:
    return dict(zip(names, rows.T.tolist(), strict=True))


def _greatest(name: str) -> Callable[[Array], dict[str, int]]:
    return lambda labels: {name: int(labels.max())}


def _contour_table(contours: list[fs.Contour]) -> Table:
    def joined(field: str) -> Array:
        parts = [getattr(contour, field) for contour in contours]
        return np.concatenate(parts or [()], dtype=float).round(4)

    lengths = [len(contour.points) for contour in contours]
    return {
        "contour": np.repeat(np.arange(len(contours)) + 1, lengths).tolist(),
        **_columns(axis_names(2), joined("points").reshape(-1, 2)),
        "strength": [
            float(f"{value:.6g}") for each in contours for value in each.strength.tolist()
        ],
        "direction": joined("direction").tolist(),
        "closed": np.repeat([contour.closed for contour in contours], lengths).tolist(),
    }


@batch_command
@option("--sigma", type=AMOUNT, default=1.4, help="Smoothing, in pixels.")
@option("--low", type=AMOUNT, help="An edge goes on above this.")
@option(
    "--high",
    type=AMOUNT,
    help="An edge starts above this change of value a pixel. By default, from the image.",
)
def edges(sigma: float, low: float | None, high: float | None) -> Task:
    """Find Canny edges.

    They are written in black and white; or with a csv or json output, as sub-pixel contours.

    Example: fastseg edges photos/ -o edges/ --overlay
    """

    def run(job: Job) -> Outcome:
        options: dict[str, Any] = {"low": low, "high": high, "workers": job.workers}
        if job.suffix in TABLES:
            contours = fs.edge_contours(job.image, sigma, **options)
            return Outcome(
                _contour_table(contours),
                lambda: fs.draw.pixels(job.image, fs.canny(job.image, sigma, **options)),
                lambda _: {"contours": len(contours)},
            )
        found = job.api.canny(job.image, sigma, **options)
        return Outcome(
            found,
            lambda: fs.draw.pixels(job.image, found),
            lambda edges: {"edge_pixels": int(np.count_nonzero(edges))},
        )

    return Task(run, (*formats.LABELS, *TABLES), chunks_to=formats.LABELS)


@batch_command
@option("--clusters", "-k", "k", type=COUNT, default=5, help="Mean shift finds that out itself.")
@choice("--method", "kmeans", "mixture", "mean-shift")
@option("--texture", type=AMOUNT, default=0, help="The weight of texture, beside colour's 1.")
@option(
    "--texture-scale", type=AMOUNT, help="In pixels. By default 1/32 of the side, or 8 in Zarr."
)
@option("--position", type=AMOUNT, default=0, help="The weight of position.")
def cluster(
    k: int, method: str, texture: float, texture_scale: float | None, position: float
) -> Task:
    """Group pixels by their values. Classes count from 1, and 0 is outside the mask.

    Example: fastseg cluster tile.tif -o classes.tif -k 6
    """

    def run(job: Job) -> Outcome:
        image: fs.Image = job.image
        if texture or position:
            image = job.api.pixel_features(
                image,
                texture=texture,
                texture_scale=texture_scale or (None if job.api is fs else 8),
                position=position,
                workers=job.workers,
            )
        if method == "mean-shift":
            classes = fs.mean_shift(image, workers=job.workers).labels
        else:
            fit = job.api.kmeans if method == "kmeans" else job.api.gaussian_mixture
            classes = fit(image, k, workers=job.workers).labels
        classes += 1
        return Outcome(classes, lambda: fs.draw.overlay(job.image, classes), _greatest("classes"))

    return Task(run, chunks_to=() if method == "mean-shift" else formats.LABELS)


def _regions(job: Job, labels: Array) -> Outcome:
    return Outcome(labels, lambda: fs.draw.boundaries(job.image, labels), _greatest("regions"))


@batch_command
@option("--regions", "-n", "count", type=COUNT, default=500)
@option("--compactness", type=AMOUNT, default=10, help="More gives squarer regions.")
def superpixels(count: int, compactness: float) -> Task:
    """Divide into many small regions, by SLIC.

    Example: fastseg superpixels photo.jpg -o labels.png -n 1000 --overlay
    """
    return Task(
        lambda job: _regions(
            job, job.api.slic(job.image, count, compactness=compactness, workers=job.workers)
        ),
        chunks_to=formats.LABELS,
    )


@batch_command
@option("--regions", "-n", "count", type=COUNT, help="By default, as many as are distinct.")
@choice("--method", "hierarchy", "mean-shift", "normalized-cut")
def segment(count: int | None, method: str) -> Task:
    """Divide into regions, much as a person would.

    Example: fastseg segment photos/ -o regions/ --overlay
    """
    if method != "hierarchy" and (count is None) != (method == "mean-shift"):
        raise ValueError(f"--method {method} {'takes no' if count else 'needs'} --regions")

    def run(job: Job) -> Outcome:
        if method == "mean-shift":
            return _regions(job, fs.mean_shift_segment(job.image, workers=job.workers))
        divide = fs.segment if method == "hierarchy" else fs.normalized_cut
        return _regions(job, divide(job.image, count, workers=job.workers))

    return Task(run)


@batch_command
@option(
    "--seeds",
    type=PATH,
    help="Strokes, or a folder of them named like the inputs. 1, red or white is the object.",
)
@option("--box", type=Numbers("TOP,LEFT,BOTTOM,RIGHT"), help="A box around the object.")
@option("--cutout", is_flag=True, help="Write the object on a transparent ground.")
@option(
    "--smoothness",
    type=AMOUNT,
    help="More gives shorter outlines. Try 20 to 100, or 3 in a volume.",
)
def cut(
    seeds: Path | None, box: tuple[int, ...] | None, cutout: bool, smoothness: float | None
) -> Task:
    """Cut objects out, from strokes or a box.

    Strokes give their labels, and a box gives a black and white mask.

    Example: fastseg cut photo.jpg -o cat.png --box 40,60,300,420 --cutout
    """
    if seeds is None and box is None:
        raise ValueError("pass --seeds, --box or both")

    def run(job: Job) -> Outcome:
        strokes = None
        if job.companion and job.api is not fs and formats.is_zarr(job.companion):
            strokes = fs.io.open_zarr(job.companion, channel_axis=None).pixels
        elif job.companion:
            strokes = fs.io.read_seeds(job.companion, max_pixels=job.max_pixels)
        options: dict[str, Any] = {"smoothness": smoothness, "workers": job.workers}
        found: Array
        if box is None and strokes is not None:
            found = job.api.graph_cut(job.image, strokes, **options)
            inside = found == int((strokes * find_object(strokes)).max())
        else:
            sides = None if strokes is None else 2 * (strokes > 0) - find_object(strokes)
            found = inside = fs.grabcut(job.image, box, seeds=sides, **options)
        return Outcome(
            fs.draw.cutout(job.image, inside) if cutout else found,
            lambda: fs.draw.boundaries(fs.draw.overlay(job.image, found, alpha=0.3), found),
            lambda _: {"object_pixels": int(np.count_nonzero(inside))},
        )

    suffixes = (*formats.TIFF, ".png", ".webp", ".npy", ".zarr") if cutout else formats.LABELS
    return Task(
        run,
        suffixes,
        Companions(seeds) if seeds else None,
        () if box or cutout else formats.LABELS,
        _SOLVER_CHUNK,
    )


@batch_command
@option("--start", type=_POINT, required=True)
@option("--goal", type=_POINT, required=True)
@option("--via", type=_POINT, multiple=True, help="A point on the way; may be repeated.")
@choice(
    "--follow",
    "edges",
    "bright",
    "dark",
    "costs",
    help="Edges; bright or dark lines; or the least sum of the image's own values.",
)
@option("--width", type=AMOUNT, default=5, help="Of a bright or dark line, in pixels.")
def path(start: Shape, goal: Shape, via: tuple[Shape, ...], follow: str, width: float) -> Task:
    """Find the cheapest path between two points, as csv or json.

    Example: fastseg path a.tif -o road.csv --start 9,70 --goal 80,5 --follow dark
    """

    def run(job: Job) -> Outcome:
        image, workers = job.image, job.workers
        cost: Any = image
        if follow == "edges":
            cost = fs.edge_cost(image, workers=workers)
        elif follow != "costs":
            cost = fs.ridge_cost(image, width, bright=follow == "bright", workers=workers)
        found = job.api.shortest_path(
            cost, start, goal, via=via or None, spacing=image.spacing, workers=workers
        )
        return Outcome(
            _columns(axis_names(found.points.shape[1]), found.points),
            lambda: fs.draw.path(image, found.points),
            lambda _: {"points": len(found.points), "cost": found.cost, "length": found.length},
        )

    return Task(
        run, TABLES, chunks_to=TABLES if follow == "costs" else (), chunk_values=_SOLVER_CHUNK
    )


@batch_command
@option("--boxes", "-n", "count", type=COUNT, default=100, help="The most to give.")
def proposals(count: int) -> Task:
    """Propose boxes around objects, the best first, as csv or json. An overlay shows ten.

    Example: fastseg proposals photos/ -o boxes/ -n 20
    """

    def run(job: Job) -> Outcome:
        found = fs.object_proposals(job.image, count, workers=job.workers)
        names: tuple[str, ...] = ("top", "left", "bottom", "right")
        if found.boxes.shape[1] == 6:
            names = ("front", *names[:2], "back", *names[2:])
        table = {**_columns(names, found.boxes), "score": found.scores.round(6).tolist()}

        return Outcome(
            table,
            lambda: fs.draw.boxes(job.image, found.boxes[:10]),
            lambda _: {"boxes": len(found.boxes)},
        )

    return Task(run, TABLES)


VERBS = (edges, cluster, superpixels, segment, cut, path, proposals)
