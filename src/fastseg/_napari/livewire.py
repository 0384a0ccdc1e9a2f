"""Tracing with a wire that clings to edges or lines."""

import functools
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple

import napari
import numpy as np
from magicgui.widgets import ComboBox, FloatSpinBox

import fastseg as fs
from fastseg._arrays import Array
from fastseg._napari.canvas import Canvas
from fastseg._napari.panel import Panel

_HINT = "Click along the outline or the line. Dragging still pans."
_SNAP = 3
_CLICK_SLACK = 4  # Pixels of the screen that the mouse may move within a click.


class _Trace(NamedTuple):
    """Outlines are traced in the plane on show, and lines through the whole volume."""

    canvas: Canvas
    fixed: tuple[int | None, ...]  # For each axis, the plane's index or None.
    follow: str
    width: float

    @property
    def plane(self) -> tuple[Any, ...]:
        return tuple(slice(None) if index is None else index for index in self.fixed)

    @property
    def axes(self) -> list[int]:
        return [axis for axis, index in enumerate(self.fixed) if index is None]

    def wire(self) -> fs.Livewire:
        image = self.canvas.image(self.plane)
        if self.follow == "edges":
            return fs.Livewire(image)
        return fs.Livewire(
            image, cost=fs.ridge_cost(image, self.width, bright="bright" in self.follow)
        )

    def in_layer(self, points: Array) -> Array:
        placed = np.tile([index or 0 for index in self.fixed], (len(points), 1))
        placed[:, self.axes] = points
        return placed


class LivewirePanel(Panel):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        self.follow = ComboBox(name="follow", choices=["edges", "bright lines", "dark lines"])
        self.line_width = FloatSpinBox(name="line_width", value=5, min=1, max=1024)
        self.start = self.button("Trace", self._start)
        self.undo = self.button("Undo a click", self._undo)
        self.fill = self.button("Close and fill", self._fill)
        self.keep = self.button("Keep as a line", self._keep)
        widgets = [self.follow, self.line_width, self.start, self.undo, self.fill, self.keep]
        super().__init__(napari_viewer, widgets, "")
        self._wire_of = functools.lru_cache(1)(_Trace.wire)
        self._trace: _Trace | None = None  # The one under way.
        self._layer: Any = None

    def _start(self) -> None:
        canvas, self._trace = self.canvas(), None
        if self._layer in self.viewer.layers:
            self.viewer.layers.remove(self._layer)
        style = {"vector_style": "line", "opacity": 1}
        width = 1 + max(canvas.shape) / 1000
        self._layer = canvas.add(
            "vectors", "wire", None, ndim=len(canvas.shape), edge_width=width, **style
        )
        self._layer.mouse_move_callbacks.append(self._moved)
        self._layer.mouse_drag_callbacks.append(self._pressed)
        self._wire_of.cache_clear()
        self.status.setText(_HINT)

    def _locate(self, position: Any) -> tuple[_Trace, Array]:
        canvas, dims = self.canvas(), self.viewer.dims
        if dims.ndisplay != 2:
            raise ValueError("Tracing needs the 2-D view.")
        last = np.subtract(canvas.shape, 1)
        point = np.rint(canvas.layer.world_to_data(position)).astype(int).clip(0, last)
        shown = np.subtract(dims.displayed, dims.ndim - len(point))
        is_flat = self.follow.value == "edges"
        fixed = tuple(
            int(i) if is_flat and axis not in shown else None for axis, i in enumerate(point)
        )
        trace = _Trace(canvas, fixed, self.follow.value, 0 if is_flat else self.line_width.value)
        return trace, point[trace.axes]

    def _redraw(
        self,
        trace: _Trace,
        change: Callable[[fs.Livewire], object] | None,
        cursor: Array | None = None,
    ) -> None:
        def work() -> Array:
            wire = self._wire_of(trace)
            if change:
                change(wire)
            parts = [wire.contour().points] if len(wire.anchors) > 1 else []
            if wire.anchors and cursor is not None:
                parts.append(wire.path_to(cursor).points)
            points = trace.in_layer(np.vstack([np.empty((0, len(trace.axes))), *parts]))
            return np.stack([points[:-1], np.diff(points, axis=0)], axis=1)

        def show(steps: Array) -> None:
            self._layer.data = steps
            self._layer.edge_color = "yellow"  # An empty layer forgets it.

        self.submit(work, show, essential=bool(change))

    def _moved(self, layer: Any, event: Any) -> None:
        def preview() -> None:
            trace, cursor = self._locate(event.position)
            if trace == self._trace:
                self._redraw(trace, None, cursor)

        self.guarded(preview)()

    def _pressed(self, layer: Any, event: Any) -> Iterator[None]:
        position, pressed_at = event.position, np.array(event.pos)
        yield
        while event.type == "mouse_move":
            yield

        def click() -> None:
            trace, point = self._locate(position)
            if self._trace not in (None, trace):
                raise ValueError("Finish the trace in its own plane and mode, or press Trace anew.")
            self._trace = trace
            self._redraw(trace, lambda wire: wire.anchor(point, snap=_SNAP))

        if np.abs(event.pos - pressed_at).max() <= _CLICK_SLACK:
            self.guarded(click)()

    def _traced(self) -> _Trace:
        if self._trace is None:
            raise ValueError("Press Trace, and click on the image.")
        return self._trace

    def _undo(self) -> None:
        self._redraw(self._traced(), fs.Livewire.undo)

    def _finish(
        self, take: Callable[[fs.Livewire], Array], put: Callable[[_Trace, Array], None]
    ) -> None:
        trace = self._traced()

        def then(result: Array) -> None:
            put(trace, result)
            self._trace = None
            self._redraw(trace, fs.Livewire.reset)

        self.submit(lambda: take(self._wire_of(trace)), then, essential=True)

    def _fill(self) -> None:
        def put(trace: _Trace, inside: Array) -> None:
            layer = trace.canvas.result("outlines")
            labels = np.zeros(trace.canvas.shape, np.int32) if layer is None else layer.data
            labels[trace.plane][inside] = labels.max() + 1
            trace.canvas.show("outlines", labels, opacity=0.5)

        self._finish(fs.Livewire.close, put)

    def _keep(self) -> None:
        def put(trace: _Trace, points: Array) -> None:
            line = [trace.in_layer(points)]
            trace.canvas.add("shapes", "line", line, shape_type="path", edge_color="red")
            self.viewer.layers.selection.active = self._layer

        self._finish(lambda wire: wire.contour().points, put)
