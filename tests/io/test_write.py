import numpy as np
import pytest

import fastseg as fs
from fastseg.io import pictures

nibabel = pytest.importorskip("nibabel")


@pytest.mark.parametrize("suffix", [".PNG", ".tif", ".npy", ".nii", ".nii.gz"])
@pytest.mark.parametrize("ends", [(0, 1), (0, 256), (0, 65535), (0, 65536), (-1, 2**31 - 1)])
@pytest.mark.parametrize("shape", [(5, 3), (3, 5, 4), (1, 1)])
def test_no_label_is_lost(tmp_path, suffix, ends, shape):
    path, labels = tmp_path / f"à b{suffix}", np.random.default_rng(0).choice(ends, shape)
    labels.flat[0] = ends[1]
    if suffix == ".PNG" and (ends[1] > 65535 or len(shape) > 2):
        with pytest.raises(ValueError, match=r"use \.tif"):
            fs.io.write_labels(path, labels)
        assert not list(tmp_path.iterdir())
    else:
        fs.io.write_labels(path, labels)
        np.testing.assert_array_equal(fs.io.read_labels(path), labels, strict=False)


@pytest.mark.parametrize("suffix", [".png", ".webp", ".bmp", ".tif", ".npy"])
def test_pictures_come_back_the_same(tmp_path, photo, suffix):
    fs.io.write_image(tmp_path / f"a{suffix}", photo)
    np.testing.assert_array_equal(fs.io.read_image(tmp_path / f"a{suffix}").pixels, photo)


def test_lossy_formats_are_refused(tmp_path, step):
    with pytest.raises(ValueError, match="must end in"):
        fs.io.write_labels(tmp_path / "a.jpg", step)
    with pytest.raises(ValueError, match="cannot hold float64"):
        fs.io.write_image(tmp_path / "a.png", step / 2)


def test_an_old_file_survives_a_refusal_and_a_failure(tmp_path, step, monkeypatch):
    def fail(file, *_):
        file.write(b"half")
        raise OSError(28, "No space left on device")

    (path := tmp_path / "a.png").write_bytes(b"old")
    with pytest.raises(FileExistsError):
        fs.io.write_labels(path, step)
    with monkeypatch.context() as patch:
        patch.setattr(pictures, "encode", fail)
        with pytest.raises(OSError, match=r"No space.*a\.png"):
            fs.io.write_labels(path, step, overwrite=True)
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"old"]
    fs.io.write_labels(path, step, overwrite=True)
    np.testing.assert_array_equal(fs.io.read_labels(path), step)


def test_the_affine_of_a_scan_is_kept(tmp_path):
    affine = np.array([[0, -0.5, 0, 9], [0.7, 0, 0, -4], [0, 0, 3, 2], [0, 0, 0, 1]])
    voxels = np.arange(240, dtype=np.int16).reshape(8, 10, 3) - 99
    nibabel.Nifti1Image(voxels, affine).to_filename(tmp_path / "scan.NII.GZ")
    image = fs.io.read_image(tmp_path / "scan.NII.GZ")
    np.testing.assert_array_equal(image.pixels, voxels, strict=True)
    assert (image.channel_axis, image.spacing) == (None, pytest.approx((0.7, 0.5, 3)))
    fs.io.write_labels(tmp_path / "b.nii.gz", fs.slic(image, 4), like=image)
    written = nibabel.load(tmp_path / "b.nii.gz")
    np.testing.assert_allclose(written.affine, affine, atol=1e-6)
    assert written.header.get_zooms() == pytest.approx(image.spacing)
