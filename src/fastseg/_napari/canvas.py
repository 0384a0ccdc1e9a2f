"""An image layer as fastseg sees it, and the layers that lie on top of it."""

from typing import Any

import numpy as np

import fastseg as fs
from fastseg._arrays import Array, Mask

_TRANSFORMS = ("scale", "translate", "rotate", "shear", "affine", "units")


class Canvas:
    def __init__(self, viewer: Any, layer: Any) -> None:
        if layer is None:
            raise ValueError("Open an image first.")
        if layer.ndim > 3:
            raise ValueError(f"The layer has {layer.ndim} axes. Split it into images or volumes.")
        self.viewer, self.layer, self._results = viewer, layer, dict[str, Any]()
        self._data, self.spacing = layer.data, tuple(np.abs(layer.scale).tolist())
        self._pixels = layer.data[0] if layer.multiscale else layer.data
        self.shape: tuple[int, ...] = tuple(self._pixels.shape[: layer.ndim])

    def shows(self, layer: Any) -> bool:
        """Whether that is still the same picture."""
        same = layer is self.layer and layer.data is self._data
        return same and tuple(np.abs(layer.scale).tolist()) == self.spacing

    def image(self, plane: tuple[Any, ...] | None = None) -> fs.Image:
        """This may read from disk. Transparent pixels and NaN are left out."""
        plane = plane or (slice(None),) * len(self.shape)
        pixels: Array = np.asarray(self._pixels[plane])
        spacing = [
            step for step, part in zip(self.spacing, plane, strict=True) if isinstance(part, slice)
        ]
        pixels = pixels if self.layer.rgb else pixels[..., None]
        valid: Mask = np.asarray(np.isfinite(pixels).all(axis=-1))
        if pixels.shape[-1] == 4:
            pixels, valid = pixels[..., :3], valid & (pixels[..., 3] > 0)
        return fs.Image(pixels, -1, spacing, None if valid.all() else valid)

    def add(self, kind: str, name: str, data: Any, **options: Any) -> Any:
        """A new layer in the image's place."""
        place = {key: getattr(self.layer, key) for key in _TRANSFORMS}
        add = getattr(self.viewer, f"add_{kind}")
        return add(data, name=f"{self.layer.name} {name}", **place, **options)

    def result(self, name: str) -> Any:
        layer = self._results.get(name)
        return layer if layer in self.viewer.layers else None

    def show(self, name: str, labels: Array, **options: Any) -> Any:
        """Update a layer of labels, or add it without taking the selection."""
        if (layer := self.result(name)) is not None:
            layer.data = labels
            return layer
        active = self.viewer.layers.selection.active
        layer = self._results[name] = self.add("labels", name, labels, **options)
        self.viewer.layers.selection.active = active
        return layer
