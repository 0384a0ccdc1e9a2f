"""Methods that take one number and need no strokes."""

from collections.abc import Callable
from typing import Any

import napari
from magicgui.widgets import ComboBox, FloatSpinBox, SpinBox

import fastseg as fs
from fastseg._arrays import Array
from fastseg._napari.panel import Panel

# For each, the option that it takes and its labels.
_METHODS: dict[str, tuple[str | None, Callable[[fs.Image, Any], Array]]] = {
    "edges": ("sigma", lambda image, sigma: fs.canny(image, sigma).view("u1")),
    "superpixels": ("regions", fs.slic),
    "k-means": ("clusters", lambda image, k: fs.kmeans(image, k).labels + 1),
    "mixture": ("clusters", lambda image, k: fs.gaussian_mixture(image, k).labels + 1),
    "mean shift": (None, lambda image, _: fs.mean_shift(image).labels + 1),
}


class MethodsPanel(Panel):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        self.method = ComboBox(name="method", choices=list(_METHODS))
        self._options = {
            "sigma": FloatSpinBox(name="sigma", value=1.4, max=256, step=0.2),
            "regions": SpinBox(name="regions", value=500, min=1, max=10**8, step=100),
            "clusters": SpinBox(name="clusters", value=5, min=1, max=4096),
        }
        self.run = self.button("Run", self._run)
        super().__init__(napari_viewer, [self.method, *self._options.values(), self.run], "")
        self.method.changed.connect(self._offer_option)
        self._offer_option()

    def _offer_option(self) -> None:
        for name, widget in self._options.items():
            widget.visible = name == _METHODS[self.method.value][0]

    def _run(self) -> None:
        canvas, name = self.canvas(), self.method.value
        option, method = _METHODS[name]
        value = option and self._options[option].value
        self.submit(
            lambda: method(canvas.image(), value),
            lambda labels: canvas.show(name, labels),
            essential=True,
        )
