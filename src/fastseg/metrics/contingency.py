"""The table of overlaps that the measures of regions are made from."""

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arrays import Array, as_array, as_mask, viewed
from fastseg._config import resolve_workers
from fastseg._inputs import as_labels
from fastseg.labels.borders import LABEL_PAIR
from fastseg.labels.numbering import number_regions

type Truths = ArrayLike | Sequence[ArrayLike]


class Contingency(NamedTuple):
    """An entry for each region and true region that overlap, sorted. Both are numbered from 0."""

    region: NDArray[np.int32]
    true_region: NDArray[np.int32]
    pixels: NDArray[np.float64]

    @property
    def sizes(self) -> Array:
        return np.bincount(self.region, self.pixels)

    @property
    def true_sizes(self) -> Array:
        return np.bincount(self.true_region, self.pixels)


def one_or_several(truths: Truths, ndim: int) -> list[ArrayLike]:
    """A list of maps with ``ndim`` axes, from one such map or a sequence of them."""
    given: Any = truths
    is_list = isinstance(given, Sequence) and len(given) > 0
    depth = np.ndim(given[0]) + 1 if is_list else np.ndim(viewed(given))
    return list(given) if depth > ndim and len(given) else [given]


def paired_labels(
    labels: ArrayLike, truths: Truths, mask: ArrayLike | None
) -> tuple[NDArray[np.int32], list[NDArray[np.int32]]]:
    """The labels, with -1 outside the mask, and each of the truths."""
    shape = as_array("labels", labels).shape
    regions, valid = as_labels("labels", labels, shape, missing=-1), as_mask(mask, shape)
    people = [
        as_labels("truths", one, shape, missing=-1) for one in one_or_several(truths, len(shape))
    ]
    return regions if valid is None else np.where(valid, regions, np.int32(-1)), people


def contingencies(
    labels: ArrayLike, truths: Truths, mask: ArrayLike | None, workers: int | None
) -> Iterator[Contingency]:
    """A table for the one true label map, or for each of several."""
    workers, (regions, people) = resolve_workers(workers), paired_labels(labels, truths, mask)
    present, rows = number_regions(regions, None)
    for truth in people:
        true, true_rows = number_regions(truth, None)
        raw = _core.count_overlaps(
            rows.ravel(), true_rows.ravel(), len(present), len(true), workers
        )
        pairs = np.frombuffer(raw, LABEL_PAIR)
        if len(pairs) == 0:
            raise ValueError("labels and truths have no pixel in common that is valid in both")
        yield Contingency(pairs["labels"][:, 0], pairs["labels"][:, 1], pairs["amount"])
