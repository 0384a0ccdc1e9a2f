"""What the plugin's widgets share: a choice of image, a thread for the work, and a status line."""

import time
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

import napari
from magicgui.widgets import Container, PushButton, create_widget
from qtpy.QtCore import QObject, Qt, Signal
from qtpy.QtWidgets import QLabel

from fastseg._napari.canvas import Canvas


class _Courier(QObject):
    """Carries a call to the interface's thread."""

    sent = Signal(object)

    def deliver(self, call: Callable[[], None]) -> None:
        call()


class Panel(Container):
    def __init__(self, viewer: napari.Viewer, widgets: list[Any], hint: str) -> None:
        self.viewer, self.pending = viewer, 0
        self.image = create_widget(annotation=napari.layers.Image, name="image")
        self.status = QLabel(hint)
        self.status.setTextFormat(Qt.TextFormat.PlainText)
        self.status.setWordWrap(True)
        self.status.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.status.setMinimumHeight(5 * self.status.fontMetrics().lineSpacing())
        super().__init__(widgets=[self.image, *widgets])
        self.native.layout().addWidget(self.status)
        self._canvas: Canvas | None = None
        self._thread, self._waiting = ThreadPoolExecutor(1), Future[Any]()
        self._courier = _Courier(self.native)
        self._courier.sent.connect(self._courier.deliver, Qt.ConnectionType.QueuedConnection)

    def canvas(self) -> Canvas:
        """A new one whenever the chosen image, its data or its scale has changed."""
        if self._canvas is None or not self._canvas.shows(self.image.value):
            self._canvas = Canvas(self.viewer, self.image.value)
        return self._canvas

    def guarded(self, action: Callable[[], None]) -> Callable[[], None]:
        """Bad input goes to the status line."""

        def call() -> None:
            try:
                action()
            except (ValueError, TypeError, MemoryError) as error:
                self.status.setText(str(error) or "Out of memory.")

        return call

    def button(self, text: str, action: Callable[[], None]) -> PushButton:
        button = PushButton(text=text)
        button.clicked.connect(self.guarded(action))
        return button

    def submit(
        self, work: Callable[[], Any], then: Callable[[Any], object], *, essential: bool = False
    ) -> None:
        """Work in the background, in order. Unless it is essential, newer work takes its place."""

        def timed() -> tuple[Any, float]:
            started = time.perf_counter()
            return work(), time.perf_counter() - started

        def finish() -> None:
            self.pending -= 1
            if not future.cancelled():
                result, seconds = future.result()
                self.status.setText(f"Done in {seconds * 1e3:.0f} ms.")
                then(result)

        self._waiting.cancel()
        self.pending += 1
        self.status.setText("Working...")
        future = self._thread.submit(timed)
        self._waiting = Future() if essential else future
        future.add_done_callback(lambda _: self._courier.sent.emit(self.guarded(finish)))
