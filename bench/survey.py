"""Time every public function with its defaults, on each kind of input, without peers."""

import functools
import inspect
import operator
from collections.abc import Callable
from pathlib import Path
from typing import Annotated, Any

import numpy as np
import typer

import fastseg as fs
from fastseg.benchmark import workloads
from fastseg.benchmark.scene import Photo, as_photo, resized
from fastseg.benchmark.timing import time_in_turns


class Input:
    """One kind of image, and the other arguments that go with it."""

    def __init__(
        self, pixels: np.ndarray, masked: bool = False, workers: int | None = None
    ) -> None:
        has_color = pixels.ndim == 3 and pixels.shape[-1] == 3
        self.values = np.ascontiguousarray(pixels[..., 1]) if has_color else pixels
        self.shape = np.array(self.values.shape)
        self.start, self.goal = self.shape // 4, self.shape * 3 // 4
        self.box = (*self.start, *self.goal)
        axes = np.ogrid[tuple(slice(size) for size in self.shape)]
        radius = sum((2 * axis / axis.size - 1) ** 2 for axis in axes)
        self.region, self.mask = radius < 0.9, radius < 1 if masked else None
        self.seeds = (radius < 0.02) + np.uint8(2) * (abs(radius - 0.9) < 0.03)
        self.image = fs.Image(pixels, -1 if has_color else None, mask=self.mask)
        self.workers = workers

    @functools.cached_property
    def labels(self) -> np.ndarray:
        return fs.slic(self.image, 400)

    @functools.cached_property
    def truth(self) -> np.ndarray:
        return fs.slic(self.image, 20)

    @functools.cached_property
    def cost(self) -> fs.Image:
        return fs.Image(np.maximum(self.values, self.values.max() // 20), None, mask=self.mask)

    @functools.cached_property
    def two_classes(self) -> np.ndarray:
        return np.stack([self.values, self.values.max() - self.values], axis=-1)

    @functools.cached_property
    def tenth(self) -> float:
        return float(self.values.max()) / 10


def _grid(given: Input) -> tuple[Any, ...]:
    offsets = map(tuple, np.eye(len(given.shape), dtype=int).tolist())
    return *np.moveaxis(given.two_classes, -1, 0), dict.fromkeys(offsets, int(given.tenth) or 0.1)


def _image(*more: Any) -> Callable[[Input], tuple[Any, ...]]:
    return lambda given: (given.image, *more)


def _scored(given: Input) -> tuple[Any, ...]:
    return given.labels, given.truth


def _labelled(given: Input) -> tuple[Any, ...]:
    return given.image, given.labels


_ARGUMENTS: dict[str, Callable[[Input], tuple[Any, ...]]] = {
    "gradient": _image(),
    "non_max_suppression": lambda given: (fs.gradient(given.image),),
    "hysteresis": lambda given: (given.values, 3 * given.tenth, 6 * given.tenth),
    "canny": _image(),
    "edge_contours": _image(),
    "pixel_features": _image(),
    "kmeans": _image(8),
    "gaussian_mixture": _image(5),
    "mean_shift": _image(),
    "mean_shift_filter": lambda given: (given.image, 8, given.tenth / 2),
    "slic": _image(400),
    "mean_shift_segment": _image(),
    "normalized_cut": _image(8),
    "affinity": _image(),
    "region_graph": _labelled,
    "hierarchy": _image(),
    "segment": _image(),
    "object_proposals": _image(),
    "objectness": lambda given: (given.image, given.box),
    "grid_max_flow": _grid,
    "minimize_energy": lambda given: (given.two_classes, given.tenth),
    "graph_cut": lambda given: (given.image, given.seeds),
    "refine": lambda given: (given.two_classes, given.image),
    "grabcut": lambda given: (given.image, given.box),
    "shortest_path": lambda given: (given.cost, given.start, given.goal),
    "distance_field": lambda given: (given.cost, given.start),
    "seam": lambda given: (given.values,),
    "edge_cost": _image(),
    "ridge_cost": _image(5),
    "centerline": lambda given: (given.region, given.start, given.goal),
    "Livewire": _image(),
    "metrics.achievable_accuracy": _scored,
    "metrics.boundary_recall": _scored,
    "metrics.covering": _scored,
    "metrics.rand_index": _scored,
    "metrics.undersegmentation_error": _scored,
    "metrics.variation_of_information": _scored,
    "metrics.iou": lambda given: (given.region, given.truth > 9),
    "draw.to_rgb": _image(),
    "draw.boundaries": _labelled,
    "draw.overlay": _labelled,
    "draw.mean_colors": _labelled,
    "draw.cutout": lambda given: (given.image, given.region),
}
_REQUIRED = {"refine": {"class_axis": -1}, "ridge_cost": {"bright": False}}


def _kinds(photo: Photo) -> dict[str, Callable[[], Input]]:
    grey = workloads.grey(photo)
    return {
        "colour": lambda: Input(photo),
        "one thread": lambda: Input(photo, workers=1),
        "masked": lambda: Input(photo, masked=True),
        "uint16": lambda: Input(workloads.sixteen_bits(photo)),
        "float64": lambda: Input(photo / 255),
        "grey": lambda: Input(grey),
        "grey float32": lambda: Input(workloads.sixteen_bits(grey) / np.float32(65535)),
        "volume": lambda: Input(workloads.volume(photo)),
    }


def milliseconds(name: str, given: Input) -> str:
    function = operator.attrgetter(name)(fs)
    if len(given.shape) == 3 and name.startswith(("draw.", "edge_contours")):
        return ""
    options = {"workers": given.workers, "mask": given.mask}
    accepted = inspect.signature(function).parameters
    options = {key: value for key, value in options.items() if key in accepted}
    call = functools.partial(
        function, *_ARGUMENTS[name](given), **options, **_REQUIRED.get(name, {})
    )
    try:
        (seconds,), _ = time_in_turns([call], seconds=0.05, min_rounds=2)
    except MemoryError, fs.NoPathError:
        return "refused"
    return f"{float(f'{1000 * seconds:.2g}'):g}"


def main(
    image: Path,
    size: Annotated[float | None, typer.Option(help="Megapixels.")] = None,
    words: Annotated[list[str] | None, typer.Option("--filter", "-k")] = None,
    kind: Annotated[list[str] | None, typer.Option(help="Such as grey. By default, all.")] = None,
) -> None:
    """Print the milliseconds of each function, on each kind of input made from a photograph."""
    photo = as_photo(fs.io.read_image(image))
    makers = _kinds(resized(photo, size) if size else photo)
    inputs = {name: makers[name]() for name in kind or makers}
    print(f"| ms | {' | '.join(inputs)} |\n|{' --- |' * (len(inputs) + 1)}")
    for name in _ARGUMENTS:
        if not words or any(word in name for word in words):
            cells = (milliseconds(name, given) for given in inputs.values())
            print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    typer.run(main)
