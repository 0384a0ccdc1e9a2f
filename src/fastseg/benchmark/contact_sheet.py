"""The main methods on one picture, side by side."""

import functools
import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import PIL.Image
import PIL.ImageDraw
import PIL.ImageFont

import fastseg as fs
from fastseg.benchmark import workloads
from fastseg.benchmark.scene import Photo, require_size, resized
from fastseg.benchmark.timing import time_in_turns

_MOST_MEGAPIXELS = 0.5
_SIDE, _GAP, _CAPTION = 480, 10, 28
_SECONDS_PER_METHOD = 0.05


class Panel(NamedTuple):
    name: str
    seconds: float | None
    picture: Photo


def _methods(photo: Photo) -> dict[str, tuple[Callable[[], Any], Callable[[Any], Photo]]]:
    """For each, the call and how to draw its result."""
    rows, columns = photo.shape[:2]
    box, seeds = workloads.box(photo), workloads.strokes(photo)
    ends = (rows // 2, 0), (rows // 2, columns - 1)
    outlined = functools.partial(fs.draw.boundaries, photo, width=2)
    averaged = functools.partial(fs.draw.mean_colors, photo)

    def cut_out(inside: Any) -> Photo:
        return np.where(inside[..., None], photo, 190 + photo // 4)

    return {
        "gradient": (lambda: fs.gradient(photo).magnitude, fs.draw.to_rgb),
        "canny": (lambda: fs.canny(photo), fs.draw.to_rgb),
        "hierarchy": (
            lambda: fs.hierarchy(photo).boundaries,
            lambda lines: fs.draw.to_rgb(-(lines**0.5)),
        ),
        "kmeans, 5 colours": (lambda: fs.kmeans(photo, 5).labels, averaged),
        "gaussian_mixture, 5": (lambda: fs.gaussian_mixture(photo, 5).labels, averaged),
        "mean_shift": (lambda: fs.mean_shift(photo).labels, averaged),
        "mean_shift_segment": (lambda: fs.mean_shift_segment(photo), averaged),
        "slic, 200 regions": (
            lambda: fs.slic(photo, 200),
            lambda labels: outlined(labels, width=1),
        ),
        "normalized_cut, 8": (lambda: fs.normalized_cut(photo, 8), outlined),
        "segment": (lambda: fs.segment(photo), outlined),
        "object_proposals, best 5": (
            lambda: fs.object_proposals(photo, 5).boxes,
            functools.partial(fs.draw.boxes, photo, width=2),
        ),
        "graph_cut, from strokes": (
            lambda: fs.graph_cut(photo, seeds),
            lambda labels: fs.draw.overlay(cut_out(labels == 1), seeds, alpha=1),
        ),
        "grabcut, from a box": (
            lambda: fs.grabcut(photo, box),
            lambda inside: fs.draw.boxes(cut_out(inside), box, color=(255, 30, 30), width=2),
        ),
        "shortest_path, along edges": (
            lambda: fs.shortest_path(fs.edge_cost(photo), *ends).points,
            functools.partial(fs.draw.path, photo, width=3),
        ),
        "distance_field, across edges": (
            lambda: (
                fs.distance_field(fs.gradient(photo).magnitude, (rows // 2, columns // 2)).distance
            ),
            fs.draw.to_rgb,
        ),
    }


def run_methods(photo: Photo) -> list[Panel]:
    """The first panel is the picture itself."""
    photo = resized(photo, _MOST_MEGAPIXELS) if photo.size / 3 > _MOST_MEGAPIXELS * 1e6 else photo
    require_size(photo)
    panels = [Panel("{1} x {0} pixels".format(*photo.shape), None, photo)]
    for name, (run, draw) in _methods(photo).items():
        (seconds,), (result,) = time_in_turns([run], seconds=_SECONDS_PER_METHOD, min_rounds=2)
        panels.append(Panel(name, seconds, draw(result)))
    return panels


def lay_out(panels: list[Panel], per_row: int = 4) -> Photo:
    shape = panels[0].picture.shape[:2]
    rows, columns = (max(1, round(side * _SIDE / max(shape))) for side in shape)
    across, down = max(columns, _SIDE * 2 // 3) + _GAP, rows + _CAPTION + _GAP
    size = per_row * across + _GAP, math.ceil(len(panels) / per_row) * down + _GAP
    sheet = PIL.Image.new("RGB", size, "white")
    pen, font = PIL.ImageDraw.Draw(sheet), PIL.ImageFont.load_default(17)
    for index, (name, seconds, picture) in enumerate(panels):
        left, top = _GAP + index % per_row * across, _GAP + index // per_row * down
        pen.text(
            (left, top + 3),
            name if seconds is None else f"{name}: {seconds * 1e3:.1f} ms",
            "black",
            font,
        )
        small = PIL.Image.fromarray(picture).resize((columns, rows), PIL.Image.Resampling.LANCZOS)
        sheet.paste(small, (left, top + _CAPTION))
    return np.array(sheet)
