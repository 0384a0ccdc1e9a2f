import json

import PIL.Image
import pytest
from click.testing import CliRunner

import fastseg as fs
from fastseg.benchmark.cases import CASES
from fastseg.cli import bench
from fastseg.cli.main import app


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr(bench, "_SECONDS_PER_CASE", 0)
    return lambda *arguments: CliRunner().invoke(app, list(map(str, arguments)))


def test_json_has_a_row_for_each_case_and_size(run):
    rows = json.loads(
        run("bench", "--json", "--size", 0.001, "--size", 0.01, "--workers", 2).stdout
    )
    assert [row["name"] for row in rows] == 2 * [case.name for case in CASES]
    for row in rows:
        assert row["megapixels_per_second"] == pytest.approx(row["megapixels"] / row["seconds"])
        assert row["workers"] == 2


@pytest.mark.parametrize("mode", ["RGB", "L", "1"])
def test_every_case_runs_on_a_file(run, tmp_path, photo, mode):
    PIL.Image.fromarray(photo[:16, :50]).convert(mode).save(tmp_path / "a.png")
    result = run("bench", "--image", tmp_path / "a.png")
    assert result.exit_code == 0
    assert fs.get_config()["instruction set"] in result.stdout
    assert all(case.name in result.stdout for case in CASES)


def test_filter(run):
    rows = json.loads(run("bench", "--json", "--size", 0.01, "-k", "astar", "-k", "seeds").stdout)
    assert [row["name"] for row in rows] == ["grid_max_flow/seeds", "shortest_path/astar"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--image", "[b]missing.png"], "[b]missing.png"),
        (["--image", __file__], "not a JPEG, PNG"),
        (["--size", "nan"], "megapixels"),
        (["--size", 0.01, "--filter", "nothing"], "canny"),
        (["--size", 0.01, "--workers", 0], "workers"),
    ],
)
def test_a_mistake_is_one_line(run, arguments, message):
    result = run("bench", *arguments)
    assert (result.exit_code, len(result.output.splitlines())) == (2, 1)
    assert message in result.output


def test_info(run):
    assert f"version: {fs.__version__}" in run("info").stdout
