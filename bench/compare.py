"""Time each case beside its peers, check that the answers agree, and print a Markdown table."""

import functools
import statistics
from pathlib import Path
from typing import Annotated, NamedTuple

import typer

import fastseg as fs
from bench import data
from bench.memory import peak_bytes
from bench.peers import peers_of, use_threads
from fastseg.benchmark import workloads
from fastseg.benchmark.cases import CASES, Case, select
from fastseg.benchmark.scene import Photo, as_photo, generate_scene, resized
from fastseg.benchmark.timing import time_in_turns

# A peer that takes minutes on a large photograph is given a smaller one, as is our side.
_PEER_MEGAPIXELS = {
    "region_graph": 0.5,
    "mean_shift": 0.5,
    "mean_shift/uint16": 0.5,
    "gaussian_mixture": 2,
    "grabcut": 2,
    "hierarchy": 2,
    "object_proposals": 0.5,
}


class Measurement(NamedTuple):
    megapixels: float
    rate: float  # Ours, in megapixels a second.
    peer: str  # The fastest.
    ratio: float
    one_thread_ratio: float
    memory: tuple[float, float]  # Ours and that peer's, in bytes a pixel.
    agrees: bool


def measure(case: Case, photo: Photo, rounds: int) -> Measurement:
    threads = int(fs.get_config()["threads"])
    job, alone = case.prepare(photo, threads), case.prepare(photo, 1)
    peers = peers_of(case.name)
    theirs = [functools.partial(peer.call, peer.convert(job.data)) for peer in peers]
    timed = functools.partial(time_in_turns, seconds=0.3, min_rounds=rounds)

    use_threads(threads)
    (ours, *others), (result, *answers) = timed([job.run, *theirs])
    agrees = all(p.agrees(job.data, result, a) for p, a in zip(peers, answers, strict=True))
    best = others.index(min(others))
    memory = peak_bytes(job.run) / job.pixels, peak_bytes(theirs[best]) / job.pixels
    use_threads(1)
    if peers[best].threaded:
        (ours_alone, peer_alone), _ = timed([alone.run, theirs[best]])
    else:
        ((ours_alone,), _), peer_alone = timed([alone.run]), others[best]
    megapixels = job.pixels / 1e6
    ratios = others[best] / ours, peer_alone / ours_alone
    return Measurement(megapixels, megapixels / ours, peers[best].name, *ratios, memory, agrees)


def _public_cases() -> list[Case]:
    """Cases on fixed public data, which ignore the photograph."""
    if not (root := data.folder()):
        return []
    calls = {case.name: case.call for case in CASES}
    return [
        Case(
            "minimize_energy/tsukuba",
            lambda _: data.stereo_energy(root, "tsukuba"),
            calls["minimize_energy/expansion"],
            count_pixels=lambda problem: problem.unary[..., 0].size,
        ),
        Case(
            "grid_max_flow/stent",
            lambda _: workloads.two_tone_volume(data.stent(root).clip(0, 510) // 2),
            calls["grid_max_flow/volume"],
            count_pixels=lambda problem: problem.source.size,
        ),
    ]


def _row(name: str, runs: list[Measurement]) -> str:
    def each(field: str, digits: int = 3) -> str:
        return ", ".join(f"{float(f'{getattr(run, field):.{digits}g}'):g}" for run in runs)

    def mean(field: str) -> str:
        return f"{statistics.geometric_mean(getattr(run, field) for run in runs):.1f}"

    cells = (
        name,
        each("megapixels", 2),
        each("rate"),
        "; ".join(dict.fromkeys(run.peer for run in runs)),
        each("ratio", 2),
        f"**{mean('ratio')}**",
        mean("one_thread_ratio"),
        "{:.1f} / {:.1f}".format(*runs[-1].memory),
        "yes" if all(run.agrees for run in runs) else "NO",
    )
    return f"| {' | '.join(cells)} |"


def main(
    images: Annotated[
        list[Path] | None, typer.Argument(help="Photographs. By default, generated scenes.")
    ] = None,
    size: Annotated[
        list[float] | None, typer.Option(help="Megapixels, one for each photograph.")
    ] = None,
    words: Annotated[list[str] | None, typer.Option("--filter", "-k")] = None,
    rounds: Annotated[int, typer.Option(help="The fewest turns that each side takes.")] = 3,
) -> None:
    """Time each case beside its peers. A ratio is the fastest peer's time over ours."""
    photos = [as_photo(fs.io.read_image(path)) for path in images or []]
    if photos and size:
        photos = [resized(*pair) for pair in zip(photos, size, strict=True)]
    photos = photos or [generate_scene(megapixels) for megapixels in size or (0.15, 2)]
    fs.show_config()
    titles = "case|MP|MP/s|fastest peer|ratios|mean|one thread|bytes a pixel, ours / peer|agree"
    print(f"\n| {titles.replace('|', ' | ')} |\n|{' --- |' * 9}")
    all_agree = True
    for case in select([*CASES, *_public_cases()], words or []):
        limit = min(case.max_megapixels, _PEER_MEGAPIXELS.get(case.name, float("inf")))
        fitting = [photo for photo in photos if photo.size / 3e6 <= 1.25 * limit]
        chosen = fitting or [resized(photos[0], limit)] if case in CASES else photos[:1]
        runs = [measure(case, photo, rounds) for photo in chosen]
        all_agree &= all(run.agrees for run in runs)
        print(_row(case.name, runs), flush=True)
    raise typer.Exit(0 if all_agree else 1)


if __name__ == "__main__":
    typer.run(main)
