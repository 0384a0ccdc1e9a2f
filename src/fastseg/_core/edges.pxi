cdef extern from "edges/canny.hpp" namespace "fastseg" nogil:
    void cpp_canny "fastseg::canny"(
        Context&, const ImageView&, double sigma, float low, float high, uint8_t* edges
    ) except +
    float cpp_canny_threshold "fastseg::canny_threshold"(
        Context&, const ImageView&, double sigma
    ) except +


def canny(
    Pixels image not None, double sigma, float low, float high, uint8_t[:, ::1] edges, int workers
):
    cdef Context context
    configure(context, workers)
    with nogil:
        cpp_canny(context, image.view, sigma, low, high, &edges[0, 0])


def canny_threshold(Pixels image not None, double sigma, int workers):
    cdef Context context
    cdef float high
    configure(context, workers)
    with nogil:
        high = cpp_canny_threshold(context, image.view, sigma)
    return high
