cdef extern from "clustering/mean_shift_filter.hpp" namespace "fastseg" nogil:
    cdef struct MeanShiftOptions:
        double spatial_radius, range_radius, tolerance
        int max_iterations
        double output_offset, output_scale

    void cpp_mean_shift_filter "fastseg::mean_shift_filter"(
        Context&, const ImageView&, const MeanShiftOptions&, float* modes
    ) except +


def mean_shift_filter(Pixels image not None, dict options, float[::1] modes, int workers):
    cdef Context context
    cdef MeanShiftOptions settings = options
    configure(context, workers)
    with nogil:
        cpp_mean_shift_filter(context, image.view, settings, &modes[0])
