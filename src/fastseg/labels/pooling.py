"""Maps summed over regions or along their borders, and values drawn on the borders."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from fastseg import _core
from fastseg._arrays import Floats, Mask, Shape, packed, three_axes
from fastseg.labels.borders import face_sizes, find_borders
from fastseg.labels.numbering import number_regions


class Mosaic(NamedTuple):
    """Regions and their borders. A map that is summed has one value for each ``cell`` of pixels."""

    rows: NDArray[np.int32]  # Each pixel's region, from 0; or -1.
    regions: int
    steps: tuple[float, ...]
    edges: NDArray[np.int32]
    lengths: NDArray[np.float64]

    @classmethod
    def of(
        cls, rows: NDArray[np.int32], regions: int, steps: tuple[float, ...], workers: int
    ) -> Mosaic:
        return cls(rows, regions, steps, *find_borders(rows, regions, steps, workers))

    @classmethod
    def of_labels(
        cls, labels: NDArray[np.int32], mask: Mask | None, steps: tuple[float, ...], workers: int
    ) -> Mosaic:
        """With a region for each label that occurs, in their order."""
        present, rows = number_regions(labels, mask)
        return cls.of(rows, len(present), steps, workers)

    @property
    def _volume(self) -> NDArray[np.int32]:
        return self.rows.reshape(three_axes(self.rows.shape, 1))

    def sum_inside(self, planes: Floats, cell: Shape) -> Floats:
        """(regions, planes)"""
        sums = np.zeros((self.regions, len(planes)), np.float32)
        values = packed(planes.reshape(len(planes), math.prod(planes.shape[1:])).T, np.float32)
        _core.sum_over_regions(self._volume, three_axes(cell, 1), values, sums)
        return sums

    def count_inside(self, words: NDArray[np.int32], vocabulary: int, cell: Shape) -> Floats:
        """(regions, vocabulary)"""
        counts = np.zeros((self.regions, vocabulary), np.float32)
        _core.count_over_regions(self._volume, three_axes(cell, 1), words.reshape(-1), counts)
        return counts

    def sizes(self) -> Floats:
        return self.count_inside(np.zeros(1, np.int32), 1, self.rows.shape)[:, 0]

    def sum_along(self, planes: Floats, cell: Shape) -> Floats:
        """(edges, planes). Each face counts by its size, with the greater of its two pixels."""
        sums = np.zeros((len(self.edges), len(planes)), np.float32)
        values, faces = planes.reshape(len(planes), -1), face_sizes(self.steps)
        _core.sum_along_borders(
            self._volume, self.regions, self.edges, faces, three_axes(cell, 1), values, sums
        )
        return sums

    def draw(self, values: Floats, workers: int) -> Floats:
        """Each edge's value, on the first pixel of each of its faces; 0 elsewhere."""
        out = np.zeros(self.rows.shape, np.float32)
        _core.draw_borders(self._volume, self.regions, self.edges, values, out.reshape(-1), workers)
        return out
