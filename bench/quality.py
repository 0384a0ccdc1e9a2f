"""Score the methods on the public data in FASTSEG_DATA: ``python -m bench.quality``."""

from __future__ import annotations

import statistics
import sys
import time
from pathlib import Path
from typing import Any

import fastseg as fs
from bench import data

_CUT_OPTIONS: tuple[dict[str, Any], ...] = (
    {},
    {"connected": 1},
    {"refits": 0},
    {"prior": 0, "refits": 0},
)
_METHODS = ("auto", "expansion", "swap", "bp", "anneal", "mean_field", "icm")


def score_graph_cut(root: Path) -> None:
    photographs = list(data.scribbled_photographs(root))
    print("| `graph_cut` options | mean IoU |\n| --- | --- |")
    for options in _CUT_OPTIONS:
        scores = [
            data.intersection_over_union(fs.graph_cut(image, seeds, **options) == 1, truth)
            for image, seeds, truth in photographs
        ]
        spelled = ", ".join(f"`{name}={value}`" for name, value in options.items())
        print(f"| {spelled or 'defaults'} | {statistics.mean(scores):.3f} |")


def score_energies(root: Path) -> None:
    print("| method | Tsukuba | seconds | Venus | seconds |\n|" + " --- |" * 5)
    energies = [data.stereo_energy(root, name) for name in ("tsukuba", "venus")]
    for method in _METHODS:
        cells = [f"`{method}`"]
        for energy in energies:
            start = time.perf_counter()
            found = fs.minimize_energy(*energy, method=method)
            bound = f" (bound {found.lower_bound:,.0f})" if found.lower_bound else ""
            cells += [f"{found.energy:,}{bound}", f"{time.perf_counter() - start:.2f}"]
        print(f"| {' | '.join(cells)} |")


if __name__ == "__main__":
    if not (folder := data.folder()):
        sys.exit("set FASTSEG_DATA to the folder of the public data; see docs/development.md")
    score_graph_cut(folder)
    print()
    score_energies(folder)
