"""The formats, by the endings of their names."""

from pathlib import Path, PurePath

PICTURES = (".png", ".jpg", ".jpeg", ".jfif", ".webp", ".bmp")
TIFF = (".tif", ".tiff", ".btf")
NIFTI = (".nii", ".nii.gz")
IMAGES = (*PICTURES, *TIFF, ".npy", *NIFTI, ".zarr")
LABELS = (".png", *TIFF, ".npy", *NIFTI, ".zarr")  # These lose nothing.


def is_zarr(path: Path) -> bool:
    """Also an array within a group."""
    return any((path / name).exists() for name in ("zarr.json", ".zarray", ".zgroup"))


def split_name(path: PurePath) -> tuple[str, str]:
    """The stem, and the suffix in lower case."""
    suffix = ".nii.gz" if path.name.lower().endswith(".nii.gz") else path.suffix.lower()
    return path.name[: len(path.name) - len(suffix)], suffix
