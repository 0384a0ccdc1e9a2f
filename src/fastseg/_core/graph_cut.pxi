cdef extern from "cuts/contrast.hpp" namespace "fastseg" nogil:
    void cpp_contrast_weights "fastseg::contrast_weights"(
        Context&, const ImageView&, int neighbors, double typical, double strength, int32_t*, float*
    ) except +


cdef extern from "cuts/histogram_model.hpp" namespace "fastseg" nogil:
    const int kBinsPerChannel, kChannelsPerHistogram
    void cpp_histogram_bins "fastseg::histogram_bins"(
        Context&, const ImageView&, const float* lowest, const float* widths, uint16_t* bins
    ) except +


BINS_PER_CHANNEL = kBinsPerChannel
CHANNELS_PER_HISTOGRAM = kChannelsPerHistogram


def contrast_weights(
    Pixels image not None,
    double typical,
    double strength,
    int32_t[:, ::1] weights,
    float[::1] steepness,
    int workers,
):
    cdef Context context
    cdef int neighbors = 2 * weights.shape[0]
    configure(context, workers)
    with nogil:
        cpp_contrast_weights(
            context, image.view, neighbors, typical, strength, &weights[0, 0], &steepness[0]
        )


def histogram_bins(
    Pixels image not None,
    const float[::1] lowest,
    const float[::1] widths,
    uint16_t[:, ::1] bins,
    int workers,
):
    cdef Context context
    configure(context, workers)
    with nogil:
        cpp_histogram_bins(context, image.view, &lowest[0], &widths[0], &bins[0, 0])
