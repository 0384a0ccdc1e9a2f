import numpy as np
import PIL.Image
import pytest

import fastseg as fs
from fastseg._sampling import sample_indices
from tests.calls import CALLS, assert_same

LAYOUTS = {
    "fortran": np.asfortranarray,
    "reversed": lambda image: image[::-1, ::-1, ::-1].copy()[::-1, ::-1, ::-1],
    "strided": lambda image: image.repeat(2, axis=1)[:, ::2],
    "padded": lambda image: np.dstack([image, image[..., 0]])[..., :3],
}


@pytest.mark.parametrize("layout", LAYOUTS)
@pytest.mark.parametrize("name", CALLS)
def test_memory_layout_does_not_matter(photo, name, layout):
    image = photo[:45, :67]
    assert_same(CALLS[name](LAYOUTS[layout](image), None), CALLS[name](image.copy(), None))


@pytest.mark.parametrize(
    "name",
    [
        "mean_shift_filter",
        "graph_cut",
        "grid_max_flow",
        "expansion",
        "bp",
        "normalized_cut",
        "hierarchy",
    ],
)
def test_a_job_too_large_for_the_machine_is_refused(monkeypatch, photo, name):
    monkeypatch.setattr(fs._config, "physical_memory", lambda: 1e6)
    with pytest.raises(MemoryError, match="GB"):
        CALLS[name](photo, None)


def test_every_way_to_give_a_mask(photo):
    mask = photo[..., 0] > 70
    expected = fs.canny(photo, mask=mask)
    hidden = np.ma.array(photo, mask=np.dstack([~mask, mask & False, mask & False]))
    upper = np.indices(mask.shape)[0] < 100
    np.testing.assert_array_equal(fs.canny(hidden), expected)
    np.testing.assert_array_equal(fs.canny(photo, mask=mask * np.uint8(255)), expected)
    narrowed = fs.canny(fs.Image(photo, -1, mask=mask | upper), mask=mask | ~upper)
    np.testing.assert_array_equal(narrowed, expected)


@pytest.mark.parametrize(
    ("image", "options", "error", "message"),
    [
        (np.zeros((6, 16, 16)), {}, ValueError, "channel_axis=None.*channel_axis=0"),
        (np.zeros(5), {}, ValueError, "2 or 3 spatial axes"),
        (np.zeros((0, 5)), {}, ValueError, "empty"),
        (np.zeros((5, 5), complex), {}, TypeError, "real numbers"),
        ("photo.png", {}, TypeError, "not str"),
        ([[0, -np.inf]], {}, ValueError, r"\(0, 1\).*mask="),
        (np.zeros((5, 5)), {"mask": np.ones((5, 4))}, ValueError, "mask must have"),
        (np.zeros((5, 5)), {"spacing": (1, 1, 1)}, ValueError, "2 values"),
        (np.zeros((5, 5)), {"spacing": (1, 0)}, ValueError, "spacing"),
        (np.zeros((5, 5, 3)), {"channel_axis": 3}, ValueError, "channel_axis"),
        (np.zeros((5, 5)), {"workers": 1.5}, TypeError, "workers"),
    ],
)
def test_bad_images(image, options, error, message):
    for function in (fs.canny, fs.mean_shift_segment):
        with pytest.raises(error, match=message):
            function(image, **options)


@pytest.mark.parametrize("share", [0.3, 1.0])
def test_a_sample_of_a_large_mask_counts_its_valid_pixels(share):
    mask = (np.random.default_rng(0).random((301, 403)) < share).T
    expected = np.flatnonzero(mask)[sample_indices(mask.sum(), None, 100)]
    np.testing.assert_array_equal(sample_indices(mask.size, mask, 100), expected)


def test_a_true_of_255_counts_as_1(step):
    from_pillow = np.asarray(PIL.Image.fromarray(step > 0))
    assert fs.grid_max_flow(from_pillow, 1000, {(0, 1): 0}).flow == 128
    assert sorted(fs.kmeans(from_pillow, 2).centers.ravel()) == [0, 1]


def test_what_a_masked_argument_hides_counts_as_0():
    row, hidden = np.array([[0, 1, 8, 9]]), np.ma.array([[True] * 4], mask=[[1, 0, 0, 0]])
    assert fs.kmeans(row, 2, mask=hidden).labels[0, 0] == -1
    assert sorted(fs.kmeans(row, 2, sample_weight=hidden).centers.ravel()) == [1, 8.5]
    assert fs.distance_field(np.ones((1, 4)), hidden).distance.tolist() == [[1, 0, 0, 0]]
    assert fs.draw.pixels(np.zeros((1, 4), "u1"), hidden)[0, :2, 0].tolist() == [0, 255]
    with pytest.raises(ValueError, match="masked"):
        fs.distance_field(row, np.ma.array([0, 2], mask=[0, 1]))
