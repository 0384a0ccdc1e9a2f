"""A real napari window, driven by mouse events. It needs a display with OpenGL, such as Xvfb's."""

import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest

import fastseg as fs

if sys.platform == "linux" and not os.environ.get("DISPLAY"):
    pytest.skip("there is no display", allow_module_level=True)
pytestmark = pytest.mark.filterwarnings("ignore")  # napari's own libraries have many.

DISC = np.hypot(*(np.indices((120, 160)) - 60)) < 35
PICTURE = np.random.default_rng(0).normal(60 + 100 * DISC, 5)


class Window:
    def __init__(self, viewer):
        self.viewer = viewer

    def open(self, title, pixels=PICTURE, **options):
        self.layer = self.viewer.add_image(pixels, name="picture", **options)
        self.panel = self.viewer.window.add_plugin_dock_widget("fastseg", title)[1]
        self.settle()
        self.viewer.reset_view()
        return self.panel

    def settle(self):
        from qtpy.QtTest import QTest

        deadline = time.monotonic() + 60
        for _ in range(6):  # napari holds mouse moves back for a few turns of the event loop.
            QTest.qWait(10)
        while self.panel.pending and time.monotonic() < deadline:
            QTest.qWait(5)

    def press(self, button):
        from qtpy.QtCore import Qt
        from qtpy.QtTest import QTest

        QTest.mouseClick(button.native, Qt.MouseButton.LeftButton)
        self.settle()

    def mouse(self, kind, point, held=True):
        """At a (row, column) of the image."""
        from qtpy.QtCore import QEvent, QPointF, Qt
        from qtpy.QtGui import QMouseEvent
        from qtpy.QtWidgets import QApplication

        canvas = self.viewer.window._qt_viewer.canvas
        world = np.multiply(point, self.layer.scale[-2:]) + self.layer.translate[-2:]
        place = QPointF(*canvas.view.scene.transform.map(world[::-1])[:2])
        left, none = Qt.MouseButton.LeftButton, Qt.MouseButton.NoButton
        buttons = none if kind == "Move" else left, left if held else none
        event = QMouseEvent(
            getattr(QEvent.Type, f"Mouse{kind}"),
            place,
            place,
            *buttons,
            Qt.KeyboardModifier.NoModifier,
        )
        QApplication.sendEvent(canvas.native, event)
        self.settle()

    def drag(self, *points):
        self.mouse("ButtonPress", points[0])
        for point in points[1:]:
            self.mouse("Move", point)
        self.mouse("ButtonRelease", points[-1], held=False)

    def data(self, name):
        return self.viewer.layers[f"picture {name}"].data


@pytest.fixture
def window(request, tmp_path, monkeypatch):
    monkeypatch.setenv("NAPARI_CONFIG", str(tmp_path / "settings.yaml"))
    viewer = pytest.importorskip("napari").Viewer()
    viewer.window.resize(1100, 700)
    yield Window(viewer)
    if folder := os.environ.get("FASTSEG_SCREENSHOTS"):
        viewer.screenshot(Path(folder) / f"{request.node.name}.png", canvas_only=False, flash=False)
    viewer.close()


def test_the_cut_follows_the_brush(window):
    panel = window.open("Cut from strokes", scale=(2, 2), translate=(30, -10))
    window.press(panel.paint)
    strokes = window.viewer.layers.selection.active
    window.drag((60, 45), (60, 75))
    assert "label 2" in panel.status.text()
    strokes.selected_label = 2
    window.drag((10, 110), (110, 150))
    assert fs.metrics.iou(window.data("cut") == 1, DISC) > 0.98
    strokes.selected_label = 3
    window.drag((100, 5), (115, 20))
    assert window.data("cut")[110, 15] == 3
    strokes.undo()
    window.settle()
    assert window.data("cut").max() == 2
    assert window.viewer.layers["picture cut"].translate.tolist() == [30, -10]


@pytest.mark.parametrize("is_volume", [False, True])
def test_livewire_outlines_a_disc(window, is_volume):
    pixels = np.stack([0 * PICTURE] * 2 + [PICTURE] + [0 * PICTURE] * 2) if is_volume else PICTURE
    panel = window.open("Livewire", pixels, scale=(4, 0.5, 0.5)[-pixels.ndim :])
    window.press(panel.start)
    window.drag((24, 60))
    window.mouse("Move", (60, 95), held=False)
    radii = np.hypot(*(window.data("wire")[:, 0, -2:] - 60).T)
    assert len(radii) > 40
    assert np.abs(radii - 35).max() < 2
    assert (window.viewer.screenshot(flash=False) == (255, 255, 0, 255)).all(axis=-1).sum() > 100
    for point in ((60, 95), (95, 60), (5, 5)):
        window.drag(point)
    window.press(panel.undo)
    window.drag((60, 25))
    window.press(panel.fill)
    outlines = window.data("outlines")
    assert fs.metrics.iou(outlines[2] if is_volume else outlines, DISC) > 0.94
    assert outlines.sum() < 1.06 * DISC.sum()


def test_livewire_keeps_a_line(window):
    ring = np.abs(np.hypot(*(np.indices(DISC.shape) - 60)) - 35) < 2.5
    panel = window.open("Livewire", PICTURE * 0.1 + 100 * ring)
    panel.follow.value = "bright lines"
    window.press(panel.start)
    window.drag((25, 60))
    window.drag((60, 95))
    window.press(panel.keep)
    assert ring[*window.data("line")[0].astype(int).T].all()


def test_the_slider_cuts_one_hierarchy_off_the_main_thread(window, photo, monkeypatch):
    tree, threads = fs.hierarchy(photo), []
    monkeypatch.setattr(
        fs, "hierarchy", lambda _: threads.append(threading.current_thread()) or tree
    )
    panel = window.open("Hierarchy of regions", photo)
    window.press(panel.run)
    for level in (0.9, 0.1, 0.3):
        panel.level.value = level
    window.settle()
    np.testing.assert_array_equal(window.data("regions"), tree.cut(level=panel.level.value))
    assert len(threads) == 1
    assert threads[0] is not threading.main_thread()


def test_methods_respect_the_scale_of_a_volume(window):
    volume = np.random.default_rng(0).normal(np.stack([PICTURE] * 6), 5)
    panel = window.open("Edges, superpixels, clusters", volume, scale=(5, 1, 1))
    for name in panel.method.choices:
        panel.method.value = name
        window.press(panel.run)
    image = fs.Image(volume, None, (5, 1, 1))
    np.testing.assert_array_equal(window.data("superpixels"), fs.slic(image, 500))
    np.testing.assert_array_equal(window.data("edges"), fs.canny(image))
    assert len(window.viewer.layers) == 6


def test_a_mistake_goes_to_the_status_line(window):
    panel = window.open("Hierarchy of regions", np.zeros((2, 5, 20, 20)))
    window.press(panel.run)
    assert "4 axes" in panel.status.text()
