from unittest.mock import Mock

import numpy as np
import pytest
from scipy import ndimage

import fastseg as fs
from bench import data
from fastseg.benchmark import workloads

ROWS, COLUMNS = np.indices((90, 150))
LEFT, RIGHT = (np.hypot(ROWS - 45, COLUMNS - column) < 25 for column in (40, 110))


def discs(left, right, background=(40, 90, 60)):
    clean = np.select(
        [LEFT[..., None], RIGHT[..., None]], [np.array(left), np.array(right)], background
    )
    return np.random.default_rng(0).normal(clean, 6).clip(0, 255).astype(np.uint8)


TWINS, UNLIKE = discs((200, 60, 50), (200, 60, 50)), discs((200, 60, 50), (60, 70, 210))


@pytest.fixture
def seeds():
    strokes = np.zeros(ROWS.shape, np.uint8)
    strokes[44:47, 30:50], strokes[3:6, 10:140] = 7, 3
    return strokes


def assert_nearly(found, expected):
    assert np.count_nonzero(found != expected) <= 8


@pytest.mark.parametrize(
    "store",
    [
        lambda image: image,
        lambda image: image / 255,
        lambda image: image * np.uint16(16),
        lambda image: image[..., 0],
        lambda image: image[..., 0] * 1e-6 + 1e3,
        lambda image: fs.Image(np.dstack([image, image, image[..., 0]]), -1),
    ],
)
def test_finds_objects_by_their_colour(seeds, store):
    labels = fs.graph_cut(store(TWINS), seeds)
    assert labels.dtype == np.int32
    assert_nearly(labels, np.where(LEFT | RIGHT, 7, 3))


@pytest.mark.parametrize(
    ("size", "radius", "noise", "options"),
    [(700, 20, 5, {}), (300, 10, 0, {"smoothness": 5}), (500, 40, 30, {}), (250, 50, 45, {})],
)
@pytest.mark.parametrize("glint", [0, 2000])
def test_nearer_seeds_do_not_flood_the_background(size, radius, noise, options, glint):
    middle = size // 2
    disc = np.hypot(*(np.indices((size, size)) - middle)) < radius
    image = np.random.default_rng(0).normal(60 + 100 * disc, noise)
    image[-30:-18, -30:-18] += glint
    seeds = np.zeros(disc.shape, int)
    seeds[middle, middle - radius // 2 : middle + radius // 2], seeds[1] = 1, 2
    wrong = (fs.graph_cut(image, seeds, **options) == 1) != disc
    wrong[-30:-18, -30:-18] = False
    assert wrong.sum() < 0.04 * disc.sum()


@pytest.mark.parametrize("connected", [True, 7, [7]])
def test_connected_keeps_only_seeded_pieces(seeds, connected):
    assert_nearly(fs.graph_cut(TWINS, seeds, connected=connected), np.where(LEFT, 7, 3))


def test_three_labels(seeds):
    seeds[44:47, 100:120] = 200
    assert_nearly(fs.graph_cut(UNLIKE, seeds), np.select([LEFT, RIGHT], [7, 200], 3))


def test_expected_values_overrule_what_the_seeds_cover(seeds):
    image = np.select([LEFT, RIGHT], [200, 130], 20)
    for expected, bright in (({7: 200, 3: 20}, LEFT | RIGHT), ({7: 200, 3: 100}, LEFT)):
        np.testing.assert_array_equal(
            fs.graph_cut(image, seeds, model=expected, prior=0) == 7, bright
        )


@pytest.mark.parametrize("count", [2, 5])
@pytest.mark.parametrize("blocks", [False, True])
def test_seeds_are_hard_constraints(photo, count, blocks):
    image, rng = photo[:60, :70], np.random.default_rng(0)
    seeds = rng.integers(1, count + 1, (60, 70)) * (rng.random((60, 70)) < 0.02)
    superpixels = workloads.squares(image) if blocks else None
    labels = fs.graph_cut(image, seeds, smoothness=50_000, superpixels=superpixels)
    np.testing.assert_array_equal(labels[seeds > 0], seeds[seeds > 0])


def test_superpixels_are_labelled_as_wholes(seeds):
    blocks = (ROWS // 6 * 100 + COLUMNS // 6) * 2
    assert_nearly(
        fs.graph_cut(TWINS, seeds, superpixels=blocks + (LEFT | RIGHT)) == 7, LEFT | RIGHT
    )
    labels = fs.graph_cut(TWINS, seeds, superpixels=blocks, smoothness=1)
    assert (labels == np.kron(labels[::6, ::6], np.ones((6, 6), int))).all()


def test_a_pixel_for_each_superpixel_changes_nothing(photo):
    image = photo[:80, :90]
    seeds, alone = workloads.strokes(image), np.arange(80 * 90).reshape(80, 90)
    np.testing.assert_array_equal(
        fs.graph_cut(image, seeds, superpixels=alone), fs.graph_cut(image, seeds)
    )


@pytest.mark.parametrize(
    "options", [{}, {"connected": True}, {"superpixels": ROWS * 999 + COLUMNS}]
)
def test_masked_pixels_get_zero(seeds, options):
    image = np.ma.masked_invalid(np.where(COLUMNS[..., None] < 80, TWINS, np.nan))
    assert_nearly(fs.graph_cut(image, seeds, **options), np.where(LEFT, 7, 3) * (COLUMNS < 80))


@pytest.mark.parametrize("neighbors", [6, 18, 26])
def test_a_volume_with_spacing(neighbors):
    planes, rows, columns = np.indices((12, 40, 40))
    ball = (3 * planes - 17) ** 2 + (rows - 20) ** 2 + (columns - 20) ** 2 < 13**2
    volume = np.random.default_rng(0).normal(100 * ball, 12)
    seeds = np.zeros(ball.shape, int)
    seeds[6, 18:22, 14:26], seeds[6, :3] = 1, 2
    options = {"channel_axis": None, "spacing": (3e-6, 1e-6, 1e-6), "neighbors": neighbors}
    assert_nearly(fs.graph_cut(volume, seeds, **options) == 1, ball)


def test_on_a_blank_image_the_cut_falls_between_the_seeds():
    labels = fs.graph_cut(np.zeros((1, 20)), [[1] + [0] * 18 + [2]])
    assert labels.tolist() == [[1] * 10 + [2] * 10]


@pytest.mark.parametrize("extra_label", [0, 9])
def test_strokes_can_be_added_and_erased(seeds, extra_label):
    seeds[-2:, :9] = extra_label
    cut = fs.InteractiveCut(TWINS)
    first = cut.update(seeds)
    np.testing.assert_array_equal(first, fs.graph_cut(TWINS, seeds))
    corrected = np.where(RIGHT, 3, seeds)
    assert (cut.update(corrected)[RIGHT] == 3).all()
    assert_nearly(cut.update(seeds), first)
    np.testing.assert_array_equal(cut.update(corrected, refit=True), fs.graph_cut(TWINS, corrected))


def test_a_correction_does_not_depend_on_the_strokes_before_it(photo):
    seeds = workloads.strokes(photo)
    direct, roundabout = fs.InteractiveCut(photo), fs.InteractiveCut(photo)
    for cut in (direct, roundabout):
        cut.update(seeds)
    roundabout.update(seeds[::-1, ::-1] % 2 + (seeds > 0))
    seeds[60:64, 100:300] = 1
    np.testing.assert_array_equal(roundabout.update(seeds), direct.update(seeds))


def test_a_new_label_is_learnt(seeds):
    cut = fs.InteractiveCut(UNLIKE)
    cut.update(seeds)
    seeds[44:47, 100:120] = 9
    assert_nearly(cut.update(seeds) == 9, RIGHT)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda seeds: seeds == 7, "two labels"),
        (lambda seeds: 0 * seeds, "two labels"),
        (lambda seeds: seeds.T, "shape"),
        (lambda seeds: seeds - np.int16(4), "positive"),
        (lambda seeds: seeds / 2, "whole"),
    ],
)
def test_bad_seeds(seeds, change, message):
    with pytest.raises(ValueError, match=message):
        fs.graph_cut(TWINS, change(seeds))


@pytest.mark.parametrize("model", ["histogram", "mixture"])
def test_hot_pixels_do_not_hide_a_small_object(model):
    rng, disc = np.random.default_rng(1), np.hypot(*(np.indices((512, 512)) - 256)) < 8
    image = rng.normal(2000 + 400 * disc, 10).astype(np.uint16)
    image.flat[rng.choice(image.size, 400)] = 65535
    seeds = np.zeros(disc.shape, int)
    seeds[256, 252:260], seeds[5] = 1, 2
    assert ((fs.graph_cut(image, seeds, model=model) == 1) != disc)[image < 65535].sum() < 5


@pytest.mark.parametrize(("model", "least"), [("histogram", 0.82), ("mixture", 0.79)])
def test_scribbled_photographs(public_data, model, least):
    scores = [
        data.intersection_over_union(fs.graph_cut(image, seeds, model=model) == 1, truth)
        for image, seeds, truth in data.scribbled_photographs(public_data)
    ]
    assert np.mean(scores) >= least


def test_a_few_strokes_cut_out_the_aorta(public_data):
    aorta = fs.graph_cut(data.stent(public_data), data.aorta_strokes(), channel_axis=None) == 1
    pieces, _ = ndimage.label(aorta)
    iliac_and_mesenteric = pieces[[70, 70, 220], [46, 50, 47], [49, 73, 69]]
    assert (iliac_and_mesenteric == pieces[245, 94, 56]).all()
    assert aorta[100:180, 85:].mean() < 0.005  # The spine.


@pytest.mark.parametrize("step", ["set_terminals", "solve"])
def test_an_interrupted_update_keeps_the_model(photo, monkeypatch, step):
    first = np.zeros(photo.shape[:2], int)
    first[130:150, 210:240], first[:8] = 1, 2
    second = first.copy()
    second[200:210, 200:300], second[100:105, 50:60] = 2, 1
    cut, calm = fs.InteractiveCut(photo), fs.InteractiveCut(photo)
    cut.update(first), calm.update(first)
    with monkeypatch.context() as patch:
        patch.setattr(fs.GridFlow, step, Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            cut.update(second)
    np.testing.assert_array_equal(cut.update(second), calm.update(second))
