"""A checked seed map."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg._inputs import CheckedImage, as_labels

_MAX_LABELS = 256


class Seeds(NamedTuple):
    values: NDArray[np.int32]  # The labels that occur, ascending.
    pixels: NDArray[np.int64]  # The flat indices of the seeds, ascending.
    classes: NDArray[np.int32]  # For each of those, the index of its label in `values`.

    @classmethod
    def of(cls, seeds: ArrayLike, image: CheckedImage) -> Seeds:
        flat = as_labels("seeds", seeds, image.shape, missing=0).reshape(-1)
        pixels = np.flatnonzero(flat != 0)
        if image.mask is not None:
            pixels = pixels[image.mask.flat[pixels]]
        return cls.at(pixels, flat[pixels])

    @classmethod
    def at(cls, pixels: NDArray[np.int64], labels: NDArray[np.int32]) -> Seeds:
        values = np.unique(labels[np.diff(labels, prepend=np.int32(0)) != 0])
        if len(values) and values[0] < 0:
            raise ValueError(
                f"seeds must be 0 where unknown and positive elsewhere, not {values[0]}"
            )
        if len(values) > _MAX_LABELS:
            raise ValueError(f"seeds has {len(values)} labels; the limit is {_MAX_LABELS}")
        return cls(values, pixels, np.searchsorted(values, labels).astype(np.int32))

    def require_two_labels(self) -> None:
        if len(self.values) < 2:
            raise ValueError(
                "seeds needs at least two labels besides 0, such as 1 on the object and 2 on the "
                f"background; among the valid pixels it has {self.values.tolist()}"
            )

    def by_class(self) -> list[NDArray[np.int64]]:
        return [self.pixels[self.classes == k] for k in range(len(self.values))]
