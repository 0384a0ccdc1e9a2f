import numpy as np
import pytest

import fastseg as fs
from bench import data


def scene(shape=(120, 160), noise=8, channels=3):
    """An ellipse of two colours on a background of two others, and a box around it."""
    places = (np.moveaxis(np.indices(shape), 0, -1) + 0.5) / shape
    inside = np.linalg.norm(places - 0.5, axis=-1) < 0.3
    colors = np.array(
        [[30, 90, 60, 5, 9], [90, 70, 20, 9, 5], [200, 40, 50, 70, 0], [250, 220, 40, 0, 70]]
    )
    image = colors[2 * inside + (places[..., 0] > 0.45), :channels]
    box = np.concatenate([np.multiply(shape, 0.15), np.multiply(shape, 0.86)]).astype(int)
    return np.random.default_rng(0).normal(image, noise), inside, box


@pytest.mark.parametrize(
    "shape", [(24, 30), (120, 160), (900, 1300), (30, 40, 50), (110, 120, 130)]
)
@pytest.mark.parametrize("channels", [1, 3, 5])
def test_cuts_an_object_out_of_its_box(shape, channels):
    image, inside, box = scene(shape, channels=channels)
    found = fs.grabcut(image, box, channel_axis=-1)
    assert found.dtype == bool
    assert np.count_nonzero(found != inside) <= 0.002 * inside.sum()


@pytest.mark.parametrize(
    "box", [(0, 0, 120, 160), (-50, -50, 1e9, 1e9), (0, 1, 120, 160), (0, 20, 110.5, 160)]
)
def test_a_box_that_reaches_the_border(box):
    image, inside, _ = scene()
    assert np.mean(fs.grabcut(image, box) == inside) > 0.995


@pytest.mark.parametrize("margin", [0, 1, 3, 5])
def test_a_noisy_object_that_fills_its_box(margin):
    square = np.pad(np.ones((109, 109), bool), 46)
    image = np.random.default_rng(margin).normal(1000 + 100 * square, 30)
    found = fs.grabcut(image, (46 - margin,) * 2 + (155 + margin,) * 2)
    assert np.count_nonzero(found != square) < 0.01 * square.sum()


def test_options(photo):
    seen, box = [], (40, 60, 220, 330)
    fs.grabcut(photo, box, max_iter=1, progress=lambda *step: seen.append(step))
    assert {iteration for iteration, _ in seen} == {1}
    borders = [np.diff(fs.grabcut(photo, box, smoothness=s)).sum() for s in (0, 75)]
    assert borders[0] > borders[1] > 0


def test_a_thin_object_is_not_smoothed_away():
    rows, columns = np.indices((200, 200))
    cross = (np.minimum(abs(rows - 100), abs(columns - 100)) < 3) & (
        np.hypot(rows - 100, columns - 100) < 70
    )
    image = np.random.default_rng(0).normal(100 + 60 * cross, 8)
    found = fs.grabcut(image, (25, 25, 175, 175))
    assert (found & cross).sum() / (found | cross).sum() > 0.9


@pytest.mark.parametrize("labels", [(1,), (1, 2)])
def test_seeds_of_four_pixels_without_a_box(labels):
    image, inside, _ = scene()
    seeds = np.zeros(inside.shape, np.uint8)
    seeds[52:56, 80], seeds[52:56, 5] = 1, 2 * (2 in labels)
    assert np.mean(fs.grabcut(image, seeds=seeds) == inside) > 0.99


@pytest.mark.parametrize("shape", [(120, 160), (900, 1200)])
def test_seeds_correct_a_box(shape):
    image, inside, box = scene(shape)
    upper = inside & (np.indices(shape)[0] + 0.5 <= 0.45 * shape[0])
    seeds, (row, column) = np.zeros(shape, int), np.floor_divide(shape, 20)
    seeds[6 * row : 7 * row, 8 * column : 12 * column] = 2
    seeds[12 * row, 9 * column : 11 * column] = seeds[0, 0] = 1
    expected = inside & ~upper
    expected[0, 0] = True
    found = fs.grabcut(image, box, seeds=seeds)
    assert np.mean(found == expected) > 0.998
    np.testing.assert_array_equal(found[seeds > 0], seeds[seeds > 0] == 1)


@pytest.mark.parametrize("shape", [(120, 160), (400, 500)])
def test_masks_even_if_they_fall_between_the_learning_pixels(shape):
    image, inside, box = scene(shape)
    for phase in (0, 1):
        mask = np.indices(shape)[0] % 2 == phase
        found = fs.grabcut(np.where(mask[..., None], image, np.nan), box, mask=mask)
        assert np.mean(found == inside & mask) > 0.99


def test_repeatable_and_the_same_for_any_dtype(photo):
    expected = fs.grabcut(photo, (40, 60, 220, 330))
    np.testing.assert_array_equal(fs.grabcut(photo, (40, 60, 220, 330)), expected)
    for same in (photo / 255, photo * np.uint16(16), np.dstack([photo, 0 * photo[..., 0] + 255])):
        assert np.mean(fs.grabcut(same, (40, 60, 220, 330)) == expected) > 0.995


@pytest.mark.parametrize("shape", [(1, 1), (1, 9), (2, 2), (30, 30)])
def test_a_flat_image_has_no_object_outside_the_box(shape):
    assert not fs.grabcut(np.zeros(shape), (0, 0, 1, 1)).flat[1:].any()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "needs a box"),
        ({"seeds": np.full((16, 16), 2)}, "a 1 on the object"),
        ({"seeds": np.ones((16, 16))}, "a 2 on the background"),
        ({"seeds": np.full((16, 16), 3)}, "it has 3"),
        ({"box": (1, 2, 3)}, "top, left, bottom, right"),
        ({"box": (5, 5, 5, 9)}, "end exclusive"),
        ({"box": (20, 20, 30, 30)}, "hold some of the image"),
        ({"box": (2, 2, 9, 9), "mask": np.zeros((16, 16))}, "no pixel in the box"),
    ],
)
def test_bad_input(step, options, message):
    with pytest.raises(ValueError, match=message):
        fs.grabcut(step, **options)


@pytest.mark.parametrize(("looser", "least"), [(0, 0.89), (20, 0.86)])
def test_boxed_photographs(public_data, looser, least):
    pairs = zip(
        data.scribbled_photographs(public_data), data.boxes(public_data, looser), strict=True
    )
    scores = [
        data.intersection_over_union(fs.grabcut(image, box), truth)
        for (image, _, truth), box in pairs
    ]
    assert np.mean(scores) >= least
