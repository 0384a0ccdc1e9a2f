"""A cut that follows the brush."""

import functools
from collections.abc import Callable
from typing import Any

import napari
import numpy as np
from magicgui.widgets import FloatSpinBox

import fastseg as fs
from fastseg._napari.canvas import Canvas
from fastseg._napari.panel import Panel

_HINT = "Paint label 1 on the object, and label 2 on the background."


def _cut_of(canvas: Canvas, smoothness: float) -> fs.InteractiveCut:
    return fs.InteractiveCut(canvas.image(), smoothness=smoothness or None)


class StrokesPanel(Panel):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        self.smoothness = FloatSpinBox(name="smoothness", max=50_000, step=10)
        self.smoothness.native.setSpecialValueText("automatic")
        self.paint = self.button("Paint strokes", self._start)
        self.refit = self.button("Learn the colours again", lambda: self._follow(refit=True))
        super().__init__(napari_viewer, [self.smoothness, self.paint, self.refit], "")
        self._strokes: dict[Any, Any] = {}  # For each image layer.
        self._seeds: Any = None  # As last cut.
        self._cut_of: Callable[..., fs.InteractiveCut] = functools.lru_cache(1)(_cut_of)
        self._on_change = self.guarded(lambda: self._follow(refit=False))
        self.smoothness.changed.connect(self._on_change)

    def _start(self) -> None:
        canvas = self.canvas()
        strokes: Any = self._strokes.get(canvas.layer)
        if strokes not in self.viewer.layers or strokes.data.shape != canvas.shape:
            strokes = canvas.add("labels", "strokes", np.zeros(canvas.shape, np.uint8), opacity=1)
            strokes.brush_size = max(3, max(canvas.shape) // 80)
            for event in (
                strokes.events.paint,
                strokes.events.set_data,
            ):  # Undo gives only the last.
                event.connect(self._changed)
            self._strokes[canvas.layer] = strokes
        self.viewer.layers.selection.active, strokes.mode = strokes, "paint"
        self.status.setText(_HINT)

    def _changed(self, event: Any) -> None:
        if not np.array_equal(event.source.data, self._seeds):
            self._on_change()

    def _follow(self, *, refit: bool) -> None:
        canvas, smoothness = self.canvas(), self.smoothness.value
        if self._strokes.get(canvas.layer) not in self.viewer.layers:
            raise ValueError("Press Paint strokes first.")
        seeds = self._seeds = np.array(self._strokes[canvas.layer].data)

        def work() -> Any:
            if len(np.unique(seeds[seeds > 0])) < 2:
                raise ValueError(_HINT)
            return self._cut_of(canvas, smoothness).update(seeds, refit)

        self.submit(work, lambda labels: canvas.show("cut", labels, opacity=0.4), essential=refit)
