cdef extern from "filters/row_loader.hpp" namespace "fastseg" nogil:
    cdef cppclass ImageView:
        ArrayView pixels, mask
        Spacing spacing
        double offset, scale
        bint to_lab

    void cpp_load_points "fastseg::load_points"(
        const ImageView&, const int64_t* indices, int64_t count, float* out
    ) except +


cdef extern from "filters/value_range.hpp" namespace "fastseg" nogil:
    cdef struct ValueRange:
        double low, high
        bint has_nan, has_infinity, has_fraction

    ValueRange cpp_value_range "fastseg::value_range"(
        Context&, const ArrayView& array, const ArrayView& mask
    ) except +


cdef class Pixels:
    """An image as the row loader reads it."""

    cdef tuple owners
    cdef ImageView view

    def __cinit__(
        self, Array pixels not None, Array mask, spacing, double offset, double scale, bint to_lab
    ):
        self.owners = (pixels, mask)
        self.view.pixels = pixels.view
        self.view.mask = view_of(mask)
        self.view.spacing = as_spacing(spacing)
        self.view.offset = offset
        self.view.scale = scale
        self.view.to_lab = to_lab


def load_points(Pixels image not None, const int64_t[::1] indices, float[:, ::1] out):
    with nogil:
        cpp_load_points(image.view, &indices[0], indices.shape[0], &out[0, 0])


def value_range(Array array not None, Array mask, int workers):
    cdef Context context
    cdef ArrayView mask_view = view_of(mask)
    cdef ValueRange found
    configure(context, workers)
    with nogil:
        found = cpp_value_range(context, array.view, mask_view)
    return found.low, found.high, found.has_nan, found.has_infinity, found.has_fraction
