"""The table of overlaps that the measures of regions are made from."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray

from fastseg import _core
from fastseg._arrays import as_array, as_mask
from fastseg._config import resolve_workers
from fastseg._inputs import as_labels
from fastseg.labels.region_graph import LABEL_PAIR, number_regions

Truths: TypeAlias = ArrayLike | Sequence[ArrayLike]


class Contingency(NamedTuple):
    """An entry for each region and true region that overlap, sorted. Both are numbered from 0."""

    region: NDArray[np.int32]
    true_region: NDArray[np.int32]
    pixels: NDArray[np.float64]


def contingencies(
    labels: ArrayLike, truths: Truths, mask: ArrayLike | None, workers: int | None
) -> Iterator[Contingency]:
    """A table for the one true label map, or for each of several."""
    workers, shape = resolve_workers(workers), as_array("labels", labels).shape
    valid = as_mask(mask, shape)
    present, rows = number_regions(as_labels("labels", labels, shape, missing=-1), valid)
    given: Any = truths
    is_list = isinstance(given, Sequence) and len(given) > 0
    depth = np.ndim(given[0]) + 1 if is_list else np.ndim(given)
    for truth in given if depth > len(shape) else [given]:
        true, true_rows = number_regions(as_labels("truths", truth, shape, missing=-1), None)
        raw = _core.count_overlaps(
            rows.ravel(), true_rows.ravel(), len(present), len(true), workers
        )
        pairs = np.frombuffer(raw, LABEL_PAIR)
        if len(pairs) == 0:
            raise ValueError("labels and truths have no pixel in common that is valid in both")
        yield Contingency(pairs["labels"][:, 0], pairs["labels"][:, 1], pairs["amount"])
