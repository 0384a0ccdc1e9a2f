ctypedef const float const_float


cdef extern from "edges/suppression.hpp" namespace "fastseg" nogil:
    void cpp_non_max_suppression "fastseg::non_max_suppression"(
        Context&, Grid, Spacing, GradientArrays[const_float], float* out
    ) except +


cdef extern from "edges/hysteresis.hpp" namespace "fastseg" nogil:
    cdef cppclass EdgeBits:
        EdgeBits(Context&, Grid) except +

    void pack_edge_bits(Context&, const uint8_t* weak, const uint8_t* strong, EdgeBits&) except +
    void cpp_hysteresis "fastseg::hysteresis"(Context&, EdgeBits&, uint8_t* edges) except +


cdef extern from "edges/edge_contours.hpp" namespace "fastseg" nogil:
    cdef struct ContourPoints:
        double* places
        int64_t* pixels

    cdef struct Contour:
        pass

    vector[Contour] cpp_link_edges "fastseg::link_edges"(
        Context&,
        Grid,
        Spacing,
        double sigma,
        GradientArrays[const_float],
        const int64_t* pixels,
        int64_t count,
        ContourPoints out,
    ) except +


cdef extern from "edges/canny.hpp" namespace "fastseg" nogil:
    void cpp_canny "fastseg::canny"(
        Context&, const ImageView&, double sigma, float low, float high, uint8_t* edges
    ) except +


cdef extern from "edges/canny_threshold.hpp" namespace "fastseg" nogil:
    float cpp_canny_threshold "fastseg::canny_threshold"(
        Context&, const ImageView&, double sigma
    ) except +


def canny(
    Pixels image not None, double sigma, float low, float high, uint8_t[::1] edges, int workers
):
    cdef Context context
    configure(context, workers)
    with nogil:
        cpp_canny(context, image.view, sigma, low, high, &edges[0])


def canny_threshold(Pixels image not None, double sigma, int workers):
    cdef Context context
    cdef float high
    configure(context, workers)
    with nogil:
        high = cpp_canny_threshold(context, image.view, sigma)
    return high


cdef GradientArrays[const_float] as_gradient(
    const float[::1] magnitude, const float[:, ::1] components
) noexcept:
    cdef GradientArrays[const_float] arrays
    cdef int axes = components.shape[0]
    arrays.magnitude = &magnitude[0]
    arrays.deep = &components[0, 0]
    arrays.down = &components[axes - 2, 0]
    arrays.right = &components[axes - 1, 0]
    return arrays


def non_max_suppression(
    shape,
    spacing,
    const float[::1] magnitude,
    const float[:, ::1] components,
    float[::1] out,
    int workers,
):
    cdef Context context
    cdef Grid grid = as_grid(shape)
    cdef Spacing steps = as_spacing(spacing)
    cdef GradientArrays[const_float] arrays = as_gradient(magnitude, components)
    configure(context, workers)
    with nogil:
        cpp_non_max_suppression(context, grid, steps, arrays, &out[0])


def hysteresis(
    shape, const uint8_t[::1] weak, const uint8_t[::1] strong, uint8_t[::1] edges, int workers
):
    cdef Context context
    cdef unique_ptr[EdgeBits] bits
    cdef Grid grid = as_grid(shape)
    configure(context, workers)
    with nogil:
        bits.reset(new EdgeBits(context, grid))
        pack_edge_bits(context, &weak[0], &strong[0], bits.get()[0])
        cpp_hysteresis(context, bits.get()[0], &edges[0])


def link_edges(
    shape,
    spacing,
    double sigma,
    const float[::1] magnitude,
    const float[:, ::1] components,
    const int64_t[::1] pixels,
    double[:, ::1] places,
    int64_t[::1] ordered,
    int workers,
):
    """Return the bytes of an int64 (end, closed) for each chain."""
    cdef Context context
    cdef Grid grid = as_grid(shape)
    cdef Spacing steps = as_spacing(spacing)
    cdef GradientArrays[const_float] arrays = as_gradient(magnitude, components)
    cdef ContourPoints out = ContourPoints(&places[0, 0], &ordered[0])
    cdef vector[Contour] chains
    configure(context, workers)
    with nogil:
        chains = cpp_link_edges(
            context, grid, steps, sigma, arrays, &pixels[0], pixels.shape[0], out
        )
    return as_bytes(chains.data(), chains.size() * sizeof(Contour))
