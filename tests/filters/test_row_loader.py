import numpy as np
import pytest

from fastseg._inputs import as_image
from fastseg.filters.row_loader import load_colors


def lab_of(image, value_range=None):
    loaded = load_colors(as_image(image, "auto", None, None), "lab", value_range, 1)
    return loaded.values_at(np.arange(np.prod(image.shape[:2]), dtype=np.int64))


def test_gives_the_published_cielab_values():
    colors = np.uint8([[[255, 0, 0], [0, 255, 0], [0, 0, 255], [255] * 3, [119] * 3, [3] * 3]])
    published = [
        [53.241, 80.092, 67.203],
        [87.735, -86.183, 83.179],
        [32.297, 79.188, -107.860],
        [100, 0, 0],
        [50.034, 0, 0],
        [0.823, 0, 0],
    ]
    np.testing.assert_allclose(lab_of(colors, (0, 255)), published, atol=0.01)


def test_black_and_white_come_from_the_image(photo):
    expected = lab_of(photo)
    for stored in (photo / 255, photo * np.uint16(16), photo * 1e-30):
        np.testing.assert_allclose(lab_of(stored), expected, atol=2e-3)


def test_an_outlier_neither_darkens_the_picture_nor_is_clipped(photo):
    glinting = photo.astype(np.uint16)
    glinting[0, 0] = 60000
    found = lab_of(glinting)
    np.testing.assert_allclose(found[1:], lab_of(photo)[1:], atol=1)
    assert found[0, 0] > 1000


def test_a_standardised_picture_keeps_its_contrast(photo):
    lightness = lab_of((photo - photo.mean(axis=(0, 1))) / photo.std(axis=(0, 1)))[:, 0]
    assert np.corrcoef(lightness, lab_of(photo)[:, 0])[0, 1] > 0.995


@pytest.mark.parametrize("value_range", [(5, 5), (9, 1), (0, np.inf), 255, (0, 1e-30)])
def test_bad_value_range(photo, value_range):
    with pytest.raises(ValueError, match="value_range"):
        lab_of(photo, value_range)
