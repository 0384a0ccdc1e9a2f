"""``fastseg evaluate``."""

from pathlib import Path

import click
import numpy as np
lazy import scipy.io

import fastseg as fs
from fastseg._arrays import Array
from fastseg.cli import messages
from fastseg.cli.batch import Report, attempt, collect, in_parallel
from fastseg.cli.files import Companions, Source, find_sources
from fastseg.cli.objects import find_object
from fastseg.cli.options import INPUTS, JSON, MAX_PIXELS, OVERWRITE, PATH, WORKERS, choice, option
from fastseg.cli.tables import TABLES, write_table
from fastseg.io import formats
from fastseg.io.write import require_free


def _read_truths(path: Path, field: str, max_pixels: int) -> list[Array]:
    """One for each person."""
    if path.suffix.lower() != ".mat":
        return [fs.io.read_labels(path, max_pixels=max_pixels)]
    try:
        return [person[field][0, 0] for person in scipy.io.loadmat(path)["groundTruth"][0]]
    except Exception as error:  # The reader has errors of its own.
        raise ValueError(f"{path} is not ground truth in the form of BSDS500's") from error


def _score_labels(found: Array, truths: list[Array], kind: str, ignore: int | None) -> Report:
    valid = np.all([(truth >= 0) & (truth != ignore) for truth in truths], axis=0)
    if kind == "regions":
        measures = fs.metrics.covering, fs.metrics.rand_index, fs.metrics.variation_of_information
        return {each.__name__: each(found, truths, mask=valid, workers=1) for each in measures}
    pair = find_object(found), find_object(truths[0] * valid)
    return {"iou": fs.metrics.iou(*pair, mask=valid), "dice": fs.metrics.dice(*pair, mask=valid)}


def _read_strengths(path: Path, max_pixels: int) -> Array:
    pixels = fs.io.read_image(path, max_pixels=max_pixels).pixels
    if pixels.ndim != 2 or not 0 <= pixels.min() <= pixels.max() <= (
        white := np.iinfo(pixels.dtype).max if pixels.dtype.kind == "u" else 1
    ):
        raise ValueError("boundary strengths must be one grey plane, with floats from 0 to 1")
    return np.asarray(pixels / np.float32(white))


@click.command()
@INPUTS
@option(
    "--truth",
    type=PATH,
    required=True,
    help="Labels or a BSDS500 .mat file; or a folder of them named like the inputs.",
)
@choice(
    "--kind",
    "regions",
    "mask",
    "boundaries",
    help="What the inputs are. A mask's object is white, or else label 1.",
)
@option("--ignore", type=int, help="A value of the truth that is not scored.")
@option("--output", "-o", type=PATH, help="A csv or json file for the scores.")
@JSON
@OVERWRITE
@MAX_PIXELS
@WORKERS
def evaluate(
    inputs: list[Path],
    truth: Path,
    kind: str,
    ignore: int | None,
    output: Path | None,
    as_json: bool,
    overwrite: bool,
    max_pixels: int,
    workers: int,
) -> None:
    """Score results against the truth. Overlays in a folder are passed over.

    Example: fastseg evaluate regions/ --truth drawn/ -o scores.csv
    """
    if output and output.suffix.lower() not in TABLES:
        raise ValueError(f"-o must end in {' or '.join(TABLES)}")
    if ignore is not None and kind == "boundaries":
        raise ValueError("--ignore does not apply to boundaries")
    if output and not overwrite:
        require_free(output)
    companions = Companions(truth, (*formats.IMAGES, ".mat"))
    sources = [
        s
        for s in find_sources(inputs)
        if s.path in inputs or ".overlay" not in s.path.suffixes[-2:]
    ]
    pairs: dict[Source, tuple[Array, list[Array]]] = {}

    def score(source: Source) -> Report:
        field = "Boundaries" if kind == "boundaries" else "Segmentation"
        truths = _read_truths(companions.of(source), field, max_pixels)
        if kind == "boundaries":
            found = _read_strengths(source.path, max_pixels)
        else:
            found = fs.io.read_labels(source.path, max_pixels=max_pixels)
        if found.shape != truths[0].shape:
            raise ValueError(f"its shape is {found.shape}, and the truth's {truths[0].shape}")
        if kind != "boundaries":
            return _score_labels(found, truths, kind, ignore)
        pairs[source] = found, [person != 0 for person in truths]
        return {}

    done = in_parallel(lambda one: attempt(one, lambda: score(one)), sources, workers)
    reports = list(collect("evaluate", done, len(sources)))
    rows = [report for report in reports if "error" not in report]
    overall = {
        name: float(np.mean([row[name] for row in rows]))
        for name in [*rows, {}][0]
        if name != "input"
    }
    if pairs:
        strengths, truths = zip(*(pairs[one] for one in sources if one in pairs), strict=True)
        scores = fs.metrics.boundary_benchmark(strengths, truths, workers=workers)
        overall = {"ods": scores.ods, "ois": scores.ois, "ap": scores.ap}
        rows = [{"input": "all", **overall}]
    if output and rows:
        output.parent.mkdir(parents=True, exist_ok=True)
        write_table(
            output, {name: [row[name] for row in rows] for name in rows[0]}, overwrite=overwrite
        )
    if as_json:
        messages.say_json({"overall": overall, "files": reports})
    elif rows:
        messages.say("  ".join([*overall, "input"]))
        for row in rows + [{"input": "mean", **overall}] * (len(rows) > 1):
            messages.say("  ".join([*(f"{row[n]:<{len(n)}.3f}" for n in overall), row["input"]]))
    raise SystemExit(int(any("error" in report for report in reports)))
