"""A slider through the hierarchy of regions."""

import functools

import napari
from magicgui.widgets import FloatSlider

import fastseg as fs
from fastseg._napari.panel import Panel
from fastseg.regions.hierarchy import DEFAULT_LEVEL


class HierarchyPanel(Panel):
    def __init__(self, napari_viewer: napari.Viewer) -> None:
        self.level = FloatSlider(name="level", value=DEFAULT_LEVEL, min=0, max=1, step=0.01)
        self.run = self.button("Find regions", self._cut)
        super().__init__(napari_viewer, [self.level, self.run], "A lower level gives more regions.")
        self._tree_of = functools.lru_cache(1)(lambda canvas: fs.hierarchy(canvas.image()))
        self.level.changed.connect(self.guarded(self._cut))

    def _cut(self) -> None:
        canvas, level = self.canvas(), self.level.value
        self.submit(
            lambda: self._tree_of(canvas).cut(level=level),
            lambda labels: canvas.show("regions", labels, opacity=0.5),
        )
