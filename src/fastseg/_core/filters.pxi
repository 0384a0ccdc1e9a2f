cdef extern from "filters/row_loader.hpp" namespace "fastseg" nogil:
    cdef enum class ColorSpace:
        pass

    cdef cppclass ImageView:
        ArrayView pixels, mask
        Spacing spacing
        double offset, scale
        ColorSpace color
        float chroma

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


cdef extern from "filters/gaussian.hpp" namespace "fastseg" nogil:
    int64_t cpp_gaussian_radius "fastseg::gaussian_radius"(double sigma)


cdef extern from "filters/planes.hpp" namespace "fastseg" nogil:
    void cpp_load_planes "fastseg::load_planes"(Context&, const ImageView&, float* out) except +
    void cpp_gaussian_filter "fastseg::gaussian_filter"(
        Context&, Grid, int64_t count, Spacing, double sigma, const float*, float*
    ) except +
    void cpp_stretch_rows "fastseg::stretch_rows"(
        Context&, Grid, int64_t factor, int64_t rows, const float*, float*
    ) except +


cdef extern from "filters/gradient.hpp" namespace "fastseg" nogil:
    cdef cppclass GradientArrays[Float]:
        Float* magnitude
        Float* deep
        Float* down
        Float* right

    void cpp_gradient "fastseg::gradient"(
        Context&, const ImageView&, double sigma, float gain, GradientArrays[float] out
    ) except +


cdef extern from "filters/texture.hpp" namespace "fastseg" nogil:
    const int64_t kTextureFilters

    cdef struct FilterBank:
        const float* stencils
        bint is_volume
        float faint

    void cpp_sum_texture "fastseg::sum_texture"(
        Context&, const FilterBank&, const float*, const ArrayView& mask, Grid, Point cell, float*
    ) except +


TEXTURE_FILTERS = kTextureFilters


cdef class Pixels:
    """An image as the row loader reads it."""

    cdef tuple owners
    cdef ImageView view

    def __cinit__(
        self,
        Array pixels not None,
        Array mask,
        spacing,
        double offset,
        double scale,
        int color,
        float chroma,
    ):
        self.owners = (pixels, mask)
        self.view.pixels = pixels.view
        self.view.mask = view_of(mask)
        self.view.spacing = as_spacing(spacing)
        self.view.offset = offset
        self.view.scale = scale
        self.view.color = <ColorSpace>color
        self.view.chroma = chroma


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


def load_planes(Pixels image not None, float[::1] out, int workers):
    cdef Context context
    configure(context, workers)
    with nogil:
        cpp_load_planes(context, image.view, &out[0])


def gaussian_filter(
    shape,
    spacing,
    double sigma,
    const float[:, ::1] planes,
    float[:, ::1] out,
    int workers,
):
    cdef Context context
    cdef Grid grid = as_grid(shape)
    cdef Spacing steps = as_spacing(spacing)
    configure(context, workers)
    with nogil:
        cpp_gaussian_filter(context, grid, planes.shape[0], steps, sigma, &planes[0, 0], &out[0, 0])


def gaussian_radius(double sigma):
    return cpp_gaussian_radius(sigma)


def gradient(
    Pixels image not None,
    double sigma,
    float gain,
    float[::1] magnitude,
    float[:, ::1] components,
    int workers,
):
    """`components` has a row for each axis, or is None."""
    cdef Context context
    cdef GradientArrays[float] out
    cdef int axes = 0 if components is None else components.shape[0]
    out.magnitude = &magnitude[0]
    out.deep = &components[0, 0] if axes == 3 else <float*>NULL
    out.down = &components[axes - 2, 0] if axes else <float*>NULL
    out.right = &components[axes - 1, 0] if axes else <float*>NULL
    configure(context, workers)
    with nogil:
        cpp_gradient(context, image.view, sigma, gain, out)


def stretch_rows(const float[:, :, ::1] values, int64_t factor, float[:, :, ::1] out, int workers):
    cdef Context context
    cdef Grid grid = Grid(values.shape[0], values.shape[1], values.shape[2])
    configure(context, workers)
    with nogil:
        cpp_stretch_rows(context, grid, factor, out.shape[1], &values[0, 0, 0], &out[0, 0, 0])


def sum_texture(
    const float[:, ::1] stencils,
    float faint,
    const float[::1] smoothed,
    Array mask,
    shape,
    cell,
    float[::1] sums,
    int workers,
):
    cdef Context context
    cdef FilterBank bank = FilterBank(&stencils[0, 0], stencils.shape[1] == 27, faint)
    cdef ArrayView mask_view = view_of(mask)
    cdef Grid grid = as_grid(shape)
    cdef Point extent = as_point(cell)
    configure(context, workers)
    with nogil:
        cpp_sum_texture(context, bank, &smoothed[0], mask_view, grid, extent, &sums[0])
