import csv
import json
import shlex
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import fastseg as fs
from fastseg.cli.main import app

DISC = np.hypot(*(np.indices((90, 120)) - 45)) < 25
PICTURE = np.random.default_rng(0).normal(60 + 100 * DISC[..., None], 4, (90, 120, 3)).astype("u1")


def run(line, status=0):
    result = CliRunner().invoke(app, shlex.split(line), catch_exceptions=False)
    assert result.exit_code == status, result.output
    return result


def statuses(line, status=0):
    return [row["status"] for row in json.loads(run(f"{line} --json", status).stdout)]


def table(name):
    return list(csv.DictReader(Path(name).read_text("utf-8").splitlines()))


def save(name, pixels=PICTURE):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    fs.io.write_image(name, pixels, overwrite=True)


@pytest.fixture(autouse=True)
def _folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("a.png")
    seeds = np.zeros(DISC.shape, np.uint8)
    seeds[45, 35:55], seeds[3] = 1, 2
    save("seeds/a.png", seeds)


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("edges --sigma 2", lambda: fs.canny(PICTURE, 2) * 255),
        ("cluster -k 3", lambda: fs.kmeans(PICTURE, 3).labels + 1),
        ("cluster -k 2 --method mixture", lambda: fs.gaussian_mixture(PICTURE, 2).labels + 1),
        ("cluster --method mean-shift", lambda: fs.mean_shift(PICTURE).labels + 1),
        ("superpixels -n 300", lambda: fs.slic(PICTURE, 300)),
        ("segment", lambda: fs.segment(PICTURE)),
        ("segment --method normalized-cut -n 3", lambda: fs.normalized_cut(PICTURE, 3)),
        ("segment --method mean-shift", lambda: fs.mean_shift_segment(PICTURE)),
        ("cut --seeds seeds", lambda: 2 - DISC),
        ("cut --box '(10, 10, 80, 80)'", lambda: DISC * 255),
    ],
)
def test_labels_are_the_functions(line, expected):
    run(f"{line} a.png -o 'out é/b.PNG' --overlay")
    np.testing.assert_array_equal(fs.io.read_labels("out é/b.PNG"), expected())
    assert fs.io.read_image("out é/b.overlay.png").pixels.shape == PICTURE.shape


def test_a_cutout():
    run("cut a.png --seeds seeds/a.png --cutout -o b.png")
    np.testing.assert_array_equal(fs.io.read_image("b.png").mask, DISC)


@pytest.mark.parametrize("box", ["", "--box 5,5,85,85"])
def test_white_strokes_are_the_object(box):
    save("grey.png", np.uint8([0, 255, 128])[fs.io.read_seeds("seeds/a.png")])
    run(f"cut a.png --seeds grey.png {box} --cutout -o b.png")
    np.testing.assert_array_equal(fs.io.read_image("b.png").mask, DISC)


def test_a_folder_stays_true_to_its_record():
    run("segment a.png -o out --overlay")
    run("edges a.png -o out/a.png --overwrite")
    assert statuses("segment a.png -o out", 1) == ["failed"]
    np.testing.assert_array_equal(
        fs.io.read_image("out/a.overlay.png"), fs.draw.pixels(PICTURE, fs.canny(PICTURE))
    )
    assert len(statuses("edges . -o other")) == 2


def test_tables():
    run("path a.png --start 20,45 --goal 70,45 --via 45,20 -o p.csv --overlay")
    points = np.array([(int(row["row"]), int(row["column"])) for row in table("p.csv")])
    assert points[[0, -1]].tolist() == [[20, 45], [70, 45]]
    assert np.abs(np.hypot(*(points - 45).T) - 25).max() < 2
    run("edges a.png -o c.csv --overlay")
    assert {(row["contour"], row["closed"]) for row in table("c.csv")} == {("1", "True")}
    run("proposals a.png -n 1 -o b.json --overlay")
    (box,) = json.loads(Path("b.json").read_text())
    assert [box[side] for side in ("top", "left", "bottom", "right")] == [21, 21, 70, 70]


@pytest.mark.parametrize(
    "line",
    [
        "edges",
        "superpixels",
        "proposals",
        "path --start 0,0,0 --goal 4,9,9",
        "cut --box 0,5,5,5,80,80 --cutout",
    ],
)
def test_a_volume(line):
    save("v.tif", fs.Image(np.stack([PICTURE[..., 0]] * 5), None, (3, 1, 1)))
    run(f"{line} v.tif -o out --overlay")
    overlay = fs.io.read_image("out/v.overlay.tif")
    assert (overlay.pixels.shape, overlay.spacing) == ((5, *PICTURE.shape), (3, 1, 1))


def test_a_bad_file_is_reported_and_a_second_run_does_only_what_is_left():
    for name in ("in/a.JPG", "in/b.png", "in/deep/c.tif"):
        save(name)
    Path("in/b.png").write_bytes(b"\x89PNG")
    Path("in/notes.txt").touch()
    Path("in/._a.JPG").touch()
    assert "in/b.png" in run("edges in -o in/out", 1).stderr
    save("in/b.png")
    assert statuses("edges in -o in/out") == ["skipped", "written", "skipped"]
    assert Path("in/out/deep/c.tif").exists()
    assert statuses("edges in -o in/out --overlay") == ["written"] * 3


def test_another_jobs_file_is_neither_replaced_nor_taken_for_done():
    run("edges a.png -o out")
    before = Path("out/a.png").read_bytes()
    for line in ("edges a.png --sigma 3", "segment a.png", "edges seeds/a.png"):
        assert "--overwrite" in run(f"{line} -o out", 1).stderr
    assert "--overwrite" in run("segment a.png -o out/a.png", 1).stderr
    assert Path("out/a.png").read_bytes() == before
    assert statuses("segment a.png -o out --overwrite") == ["written"]
    assert statuses("segment a.png -o out") == ["skipped"]


def test_two_inputs_never_share_an_output():
    for name in ("x/a.png", "x/a.jpg", "x/a.jpg.png", "x/a.overlay.png", "y/A.png", "z/x/a.png"):
        save(name)
    rows = json.loads(run("edges x y z/x a.png x/a.png -o out --overlay --json").stdout)
    assert len({row[key].lower() for row in rows for key in ("output", "overlay")}) == 14


def test_evaluate_keeps_names_as_text():
    for name in ("=1+1.png", "b\x1b[2J[red].png"):
        save(f"found/{name}", DISC)
        save(f"truth/{name}", np.roll(DISC, 5, axis=1))
    Path("found/=1+1.png").rename("=1+1.png")
    result = run("evaluate =1+1.png found --truth truth --kind mask -o s.csv")
    assert "b\\x1b[2J[red].png" in result.stdout
    assert table("s.csv")[0]["input"] == "'=1+1.png"
    assert float(table("s.csv")[0]["iou"]) == fs.metrics.iou(DISC, np.roll(DISC, 5, axis=1))


def test_evaluate_regions_and_boundaries():
    run("segment a.png -o regions --overlay")
    run("edges a.png -o edges")
    save("truth/a.png", DISC)
    assert (
        json.loads(run("evaluate regions --truth truth --json").stdout)["overall"]["covering"]
        > 0.99
    )
    scores = json.loads(run("evaluate edges --truth edges --kind boundaries --json").stdout)
    assert scores["overall"]["ods"] > 0.8


@pytest.mark.parametrize(
    ("line", "status", "words"),
    [
        ("edges a.png", 2, "--output"),
        ("edges a.png -o b.png --sigma -1", 2, "--sigma"),
        ("edges a.png -o b.png --sigam 1", 2, "--sigma"),
        ("edges a.png -o b.jpg", 2, ".png"),
        ("edges a.png -o a.png --overwrite", 2, "is an input"),
        ("edges seeds -o seeds", 2, "input folder"),
        ("edges . -o seeds --overwrite", 2, "input folder"),
        ("edges a.png -o b.gif", 2, ".png"),
        ("edges a.png seeds -o b.png", 2, "folder"),
        ("edges [b]c.png -o b.png", 1, "[b]c.png: No such file"),
        ("edges a.png -o b.png --max-pixels 9", 1, "--max-pixels"),
        ("cut a.png -o b.png", 2, "--seeds"),
        ("cut a.png -o b.png --box 1,x", 2, "--box"),
        ("cut a.png --seeds seeds/a.png -o seeds/a.png --overwrite", 2, "is an input"),
        ("path a.png -o b.csv --start 0,0 --goal 0,999", 1, "goal"),
        ("egdes", 2, "egdes"),
    ],
)
def test_a_mistake_is_one_line(line, status, words):
    (message,) = run(line, status).output.splitlines()
    assert words in message


@pytest.mark.parametrize("verb", app.commands)
def test_help_has_an_example_and_json(verb):
    text = run(f"{verb} --help").stdout
    assert f"Example: fastseg {verb}" in text
    assert "--json" in text


@pytest.mark.parametrize("given", ["", "a.png"])
def test_demo(given):
    assert len(json.loads(run(f"demo {given} --json").stdout)["methods"]) == 15
    assert fs.io.read_image("fastseg-demo.png").pixels.std() > 30
    assert "--overwrite" in run(f"demo {given}", 2).stderr
