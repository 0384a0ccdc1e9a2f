import itertools

import numpy as np
import pytest
import scipy.ndimage
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from fastseg.labels.boundaries import find_boundaries
from tests.strategies import generators, maybe_mask, maybe_spacing, shapes


def disc(shape, radius):
    return (
        np.linalg.norm(np.moveaxis(np.indices(shape), 0, -1) - np.multiply(shape, 0.45), axis=-1)
        < radius
    )


@given(generators, shapes, st.sampled_from([1, 2, 3, 5]), st.sampled_from([None, 2, 99, "map"]))
def test_cuts_are_nested_connected_and_outlined(rng, shape, channels, variant):
    image = rng.integers(0, rng.choice([1, 2, 200]), (*shape, channels))
    mask, spacing = maybe_mask(rng, shape), maybe_spacing(rng, len(shape))
    options = {"boundaries": image[..., 0]} if variant == "map" else {"scale": variant}
    tree = fs.hierarchy(image, channel_axis=-1, mask=mask, spacing=spacing, **options)
    valid = np.ones(shape, bool) if mask is None else mask
    np.testing.assert_array_equal(tree.leaves >= 0, valid)
    assert (np.diff(tree.levels) >= 0).all()
    assert (np.bincount(tree.parents[:-1])[tree.n_leaves :] == 2).all()
    cuts = [tree.cut(count) for count in (1, 2, 7, 10**6)]
    assert [cut.max() for cut in cuts] == [min(n, tree.n_leaves) for n in (1, 2, 7, 10**6)]
    for coarse, fine in itertools.pairwise(cuts):
        assert len(set(zip(coarse.flat, fine.flat, strict=True))) == len(np.unique(fine))
    for level in (1e-6, *rng.choice([1, *tree.levels[tree.n_leaves :]], 3)):
        regions = tree.cut(level=level)
        np.testing.assert_array_equal(
            tree.boundaries >= np.float32(level), find_boundaries(regions - 1)
        )
    assert all(scipy.ndimage.label(regions == n)[1] == 1 for n in np.unique(regions[valid]))


@pytest.mark.parametrize("noise", [0, 0.1, 0.3])
@pytest.mark.parametrize(
    ("shape", "radius"), [((50, 70), 15), ((300, 200), 50), ((40, 50, 60), 14)]
)
def test_segment_finds_a_disc_or_a_ball(shape, radius, noise):
    truth = disc(shape, radius)
    found = fs.segment(np.random.default_rng(0).normal(truth, noise), channel_axis=None)
    assert found.max() == 2
    assert fs.metrics.iou(found == 2, truth) > 0.94


def test_segment_finds_many_small_cells():
    cells = np.tile(disc((40, 40), 9), (7, 8))
    found = fs.segment(np.random.default_rng(0).poisson(20 + 100 * cells).astype(np.uint16))
    assert found.max() == 57
    assert fs.metrics.iou(found > 1, cells) > 0.9


def test_segment_follows_color_alone_and_roughness_alone():
    truth = disc((160, 200), 50)
    colors = np.array([(255, 0, 0), (0, 75, 0)], np.uint8)[truth.astype(int)]
    for image in (colors, np.random.default_rng(0).normal(0, np.where(truth, 5, 1))):
        assert fs.metrics.covering(fs.segment(image, 2), truth) > 0.93


def test_plain_pictures_are_one_region():
    for image in (np.ones((1, 1)), np.zeros((80, 90)), np.random.default_rng(0).random((200, 200))):
        assert (fs.segment(image) == 1).all()


def test_outlines_keep_the_full_resolution_when_contrast_is_measured_on_cells():
    truth = disc((400, 500), 120)
    assert fs.metrics.iou(fs.segment(truth, scale=5) == 2, truth) > 0.998


def test_any_dtype_gives_the_same_regions(photo):
    for picture in (photo, photo[..., 1]):
        for image in (picture / 255, picture / np.float32(255), picture * np.uint16(16)):
            np.testing.assert_array_equal(fs.segment(image), fs.segment(picture))


def test_squares_do_not_meet_over_their_corners():
    squares = np.arange(16).reshape(4, 4).repeat(50, 0).repeat(50, 1)
    assert fs.metrics.covering(fs.segment((squares + squares // 4) % 2), squares) > 0.99


def test_channels_of_a_constant_mean():
    truth = disc((128, 128), 13)
    assert fs.segment(np.dstack([truth, ~truth]), channel_axis=-1).max() == 2


def test_what_lies_outside_the_mask_does_not_matter(photo):
    mask = disc(photo.shape[:2], 120)
    hidden = np.where(mask[..., None], photo, np.nan)
    expected = fs.hierarchy(photo.astype(float), mask=mask).boundaries
    np.testing.assert_array_equal(fs.hierarchy(hidden, mask=mask).boundaries, expected)
    assert not fs.segment(hidden, mask=mask & False).any()


def test_given_superpixels_are_the_leaves(photo):
    superpixels = fs.slic(photo, 150)
    np.testing.assert_array_equal(fs.hierarchy(photo, labels=superpixels).leaves, superpixels - 1)


def test_a_given_map_merges_by_its_means():
    labels, strengths = [[0, 1, 2], [0, 1, 2]], [[0.1, 0, 0.8], [0.3, 0, 0.6]]
    tree = fs.hierarchy(np.zeros((2, 3)), labels=labels, boundaries=strengths)
    assert tree.parents.tolist() == [3, 3, 4, 4, 4]
    np.testing.assert_allclose(tree.levels, [0, 0, 0, 0.2, 0.7], rtol=1e-6)


def test_gaps_in_a_given_map_are_closed():
    truth = disc((90, 120), 30)
    broken = find_boundaries(truth) & (np.indices(truth.shape)[1] % 20 > 5)
    found = fs.hierarchy(np.zeros(truth.shape), boundaries=broken).cut(2)
    assert fs.metrics.covering(found, truth) > 0.95


def test_bad_options(step):
    with pytest.raises(TypeError, match="not both"):
        fs.hierarchy(step).cut(2, level=0.5)
    with pytest.raises(ValueError, match="level"):
        fs.hierarchy(step).cut(level=2)
    with pytest.raises(ValueError, match=r"boundaries has NaN"):
        fs.hierarchy(step, boundaries=step * np.nan)
    with pytest.raises(ValueError, match="n_regions"):
        fs.segment(step, 0)


def test_covering_of_public_photographs(public_data):
    from bench import data

    photographs = itertools.islice(data.segmented_photographs(public_data, "val"), 0, None, 4)
    assert np.mean([fs.metrics.covering(fs.segment(p), people) for p, people in photographs]) > 0.58
