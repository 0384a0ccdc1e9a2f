import numpy as np
import pytest
import scipy.ndimage
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

import fastseg as fs
from tests.reference import graphs
from tests.strategies import generators, maybe_mask, maybe_spacing, same_partition, shapes

METHODS = ["k-way", "recursive"]


@given(generators, st.integers(1, 30))
def test_cut_value_matches_the_definition(rng, nodes):
    weights, labels = graphs.random_graph(rng, nodes), rng.integers(-1, 4, nodes)
    kept = labels >= 0
    inner, parts = weights[kept][:, kept], labels[kept]
    assert fs.cut_value(weights, labels) == pytest.approx(graphs.normalized_cut(inner, parts))
    between = inner[parts[:, None] < parts].sum()
    assert fs.cut_value(weights, labels, normalized=False) == pytest.approx(between)


def test_two_way_cuts_are_near_the_best():
    rng, ratios = np.random.default_rng(0), []
    for weights in (graphs.random_graph(rng, 9, 0.8) for _ in range(30)):
        best = min(graphs.normalized_cut(weights, side) for side in graphs.bipartitions(9))
        found = fs.normalized_cut(scipy.sparse.csr_array(weights), 2)
        ratios.append(graphs.normalized_cut(weights, found) / best)
    assert np.mean(ratios) < 1.02


def test_it_beats_clustering_the_exact_eigenvectors(photo):
    weights = fs.affinity(photo[::3, ::3])
    vectors = fs.spectral_embedding(weights, 5).vectors
    classic = fs.kmeans(vectors, 6, channel_axis=-1).labels
    found = fs.normalized_cut(photo[::3, ::3], 6)
    assert fs.cut_value(weights, found) <= fs.cut_value(weights, classic)


@pytest.mark.parametrize("method", METHODS)
@given(generators, shapes, st.integers(1, 12))
def test_regions_are_as_many_as_asked_and_connected(method, rng, shape, count):
    mask, spacing = maybe_mask(rng, shape), maybe_spacing(rng, len(shape))
    image = rng.integers(0, rng.choice([1, 2, 200]), shape)
    found = fs.normalized_cut(
        image, count, method=method, channel_axis=None, mask=mask, spacing=spacing
    )
    valid = np.ones(shape, bool) if mask is None else mask
    np.testing.assert_array_equal(found > 0, valid)
    np.testing.assert_array_equal(np.unique(found[valid]), np.arange(min(count, valid.sum())) + 1)
    if scipy.ndimage.label(valid)[1] == 1:
        assert all(scipy.ndimage.label(found == n)[1] == 1 for n in np.unique(found[valid]))


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("superpixels", [False, True])
def test_it_finds_clean_shapes(method, superpixels):
    rows, columns = np.indices((90, 140))
    truth = np.where(np.hypot(rows - 45, columns - 40) < 25, 2, columns >= 90)
    labels = fs.slic(truth, 200) if superpixels else None
    assert same_partition(fs.normalized_cut(truth * 80, 3, method=method, labels=labels), truth)


@pytest.mark.parametrize("method", METHODS)
@pytest.mark.parametrize("count", [2, 3, 5])
def test_components_are_separated_first(method, count):
    squares = scipy.sparse.block_diag([graphs.grid_graph(n, n) for n in (12, 30, 7)])
    component = np.repeat([0, 1, 2], [144, 900, 49])
    found = fs.normalized_cut(squares, count, method=method)
    assert found.max() == count
    assert len(set(zip(found, component, strict=True))) == max(count, 3)


def test_max_cut_stops_at_plain_regions():
    quarters = np.kron([[0, 1], [2, 3]], np.ones((40, 50)))
    assert same_partition(fs.normalized_cut(quarters, max_cut=0.001), quarters)
    assert fs.normalized_cut(quarters, 3, max_cut=0.001).max() == 3


def test_any_dtype_gives_the_same_regions(photo):
    expected = fs.normalized_cut(photo, 8)
    for image in (photo / 255, photo * np.uint16(16), np.dstack([photo, photo[..., 0] | 255])):
        np.testing.assert_array_equal(fs.normalized_cut(image, 8), expected)


@pytest.mark.parametrize(
    ("options", "error", "message"),
    [
        ({}, TypeError, "n_segments, max_cut"),
        ({"n_segments": 0}, ValueError, "n_segments"),
        ({"max_cut": 0.1, "method": "k-way"}, ValueError, "recursive"),
    ],
)
def test_bad_options(step, options, error, message):
    with pytest.raises(error, match=message):
        fs.normalized_cut(step, **options)
