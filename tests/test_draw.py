import numpy as np
import pytest

import fastseg as fs

BLACK = np.zeros((6, 8), np.uint8)


def marked(picture):
    return np.argwhere(picture.any(axis=-1)).tolist()


def test_hot_pixels_and_missing_data_do_not_set_the_range(step):
    image = np.tile(step, (8, 8)) * 10.0
    image[0, :2] = 1e9, np.nan
    np.testing.assert_array_equal(fs.draw.to_rgb(image)[1, :16, 0], (step[0] > 0) * 255)


def test_one_bright_pixel_on_nothing_shows():
    assert marked(fs.draw.to_rgb(np.pad([[0.5]], 200))) == [[200, 200]]


def test_a_path_is_joined_and_clipped():
    assert marked(fs.draw.path(BLACK, [(0, 0), (2, 2), (2, 20)])) == [[0, 0], [1, 1]] + [
        [2, column] for column in range(2, 8)
    ]
    assert len(marked(fs.draw.path(BLACK, [(2, 3)], width=3))) == 9


def test_a_box_is_end_exclusive():
    expected = np.zeros(BLACK.shape, bool)
    expected[1:4, 2:8], expected[2, 3:7] = True, False
    np.testing.assert_array_equal(fs.draw.boxes(BLACK, [(1, 2, 4, 99)])[..., 0] > 0, expected)
    assert not fs.draw.boxes(BLACK, []).any()


def test_an_overlay_gives_labels_colours_of_their_own():
    labels = np.arange(48).reshape(6, 8) - 1
    picture = fs.draw.overlay(BLACK, labels, alpha=1).reshape(-1, 3)
    assert not picture[:2].any()
    assert len(np.unique(picture[2:], axis=0)) == 46
    assert fs.draw.overlay(BLACK, labels, background=None)[0, 1].any()


def test_mean_colors_match_the_region_graph(photo):
    labels = fs.slic(photo, 30)
    expected = fs.region_graph(photo, labels).mean[labels - 1]
    np.testing.assert_allclose(fs.draw.mean_colors(photo, labels), expected, atol=0.501)


def test_a_volume_is_outlined_within_each_plane():
    labels = np.zeros((2, 2, 5), int)
    labels[1, :, 3:] = 1
    assert marked(fs.draw.boundaries(fs.Image(0 * labels, None), labels)) == [[1, 0, 2], [1, 1, 2]]


def test_a_cutout_keeps_sixteen_bits():
    cut = fs.draw.cutout(np.uint16([[1000, 9]]), [[1, 0]])
    assert cut.tolist() == [[[1000, 1000, 1000, 65535], [0, 0, 0, 0]]]


def test_bad_options():
    with pytest.raises(ValueError, match="color"):
        fs.draw.pixels(BLACK, BLACK, color=(1.0, 0.5, 0))
    with pytest.raises(ValueError, match="points"):
        fs.draw.path(BLACK, [(0, np.nan)])
    with pytest.raises(ValueError, match="shape"):
        fs.draw.overlay(BLACK, BLACK.T)


@pytest.mark.parametrize("width", [1, 2, 5, 12, 1000])
def test_a_mark_is_a_square_of_its_width(width):
    expected = np.zeros((40, 50), bool)
    top, left = max(0, 20 - (width - 1) // 2), max(0, 3 - (width - 1) // 2)
    expected[top : 21 + width // 2, left : 4 + width // 2] = True
    drawn = fs.draw.path(np.zeros((40, 50), np.uint8), [(20, 3)], width=width)
    np.testing.assert_array_equal(drawn[..., 0] > 0, expected)
