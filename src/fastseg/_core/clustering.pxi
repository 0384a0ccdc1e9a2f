cdef extern from "clustering/kmeans.hpp" namespace "fastseg" nogil:
    cdef struct LloydResult:
        double inertia
        int64_t iterations

    LloydResult cpp_lloyd "fastseg::lloyd"(
        Context&, const PointSet&, double* centers, int64_t k, int64_t max_iterations,
        double tolerance, int32_t* labels, double* cluster_weights, Progress,
    ) except +
    vector[double] cpp_nearest_to_points "fastseg::nearest_to_points"(
        Context&, const PointSet&, const double* centers, int64_t k, int32_t* labels, float*
    ) except +
    void cpp_nearest_to_pixels "fastseg::nearest_to_pixels"(
        Context&, const ImageView&, const double* centers, int64_t k, int32_t* labels
    ) except +


cdef extern from "clustering/gaussian_mixture.hpp" namespace "fastseg" nogil:
    cdef struct Mixture:
        int64_t count, channels
        const float* means
        const float* biases
        const float* whitening
        const float* log_scales
        bint diagonal

    cdef struct MixtureMaps:
        int32_t* labels
        float* log_densities
        float* probabilities

    vector[double] mixture_moments(Context&, const PointSet&, const Mixture&, bint hard) except +
    void mixture_labels(Context&, const PointSet&, const Mixture&, int32_t* labels) except +
    void evaluate_mixture(Context&, const ImageView&, const Mixture&, MixtureMaps) except +


cdef extern from "clustering/mean_shift.hpp" namespace "fastseg" nogil:
    cdef cppclass PointTree:
        pass

    cdef struct WindowOptions:
        double bandwidth
        bint gaussian
        double tolerance
        int64_t max_steps

    unique_ptr[PointTree] build_tree(Context&, const PointSet&) except +
    void shift_windows(
        Context&, const PointTree&, const WindowOptions&, float* windows, int64_t count,
        double* densities, uint8_t* arrived,
    ) except +
    void choose_leaders(
        Context&, const PointTree&, const int32_t* places, double radius, int32_t* leaders
    ) except +


cdef extern from "clustering/slic.hpp" namespace "fastseg" nogil:
    cdef struct SlicOptions:
        int64_t count
        double compactness
        int iterations

    void cpp_slic "fastseg::slic"(
        Context&, const ImageView&, const SlicOptions&, int32_t* labels
    ) except +


cdef extern from "clustering/mean_shift_filter.hpp" namespace "fastseg" nogil:
    cdef struct MeanShiftOptions:
        double spatial_radius, range_radius, tolerance
        int max_iterations
        double output_offset, output_scale

    int64_t cpp_mean_shift_reach "fastseg::mean_shift_reach"(double radius)
    void cpp_mean_shift_filter "fastseg::mean_shift_filter"(
        Context&, const ImageView&, const MeanShiftOptions&, float* modes
    ) except +


def mean_shift_reach(double radius):
    return cpp_mean_shift_reach(radius)


def mean_shift_filter(Pixels image not None, dict options, float[::1] modes, int workers):
    cdef Context context
    cdef MeanShiftOptions settings = options
    configure(context, workers)
    with nogil:
        cpp_mean_shift_filter(context, image.view, settings, &modes[0])


def slic(Pixels image not None, dict options, int32_t[::1] labels, int workers):
    cdef Context context
    cdef SlicOptions settings = options
    configure(context, workers)
    with nogil:
        cpp_slic(context, image.view, settings, &labels[0])


def lloyd(
    PointBlocks blocks not None,
    double[:, ::1] centers,
    int64_t max_iterations,
    double tolerance,
    int32_t[::1] labels,
    double[::1] cluster_weights,
    listener,
    int workers,
):
    cdef Context context
    cdef Progress progress = as_progress(listener)
    cdef LloydResult result
    configure(context, workers)
    with nogil:
        result = cpp_lloyd(
            context, blocks.points.get()[0], &centers[0, 0], centers.shape[0], max_iterations,
            tolerance, &labels[0], &cluster_weights[0], progress,
        )
    return result.inertia, result.iterations


def nearest_to_points(
    PointBlocks blocks not None,
    const double[:, ::1] centers,
    int32_t[::1] labels,
    float[::1] distances,
    int workers,
):
    """Return the bytes of an array of float64."""
    cdef Context context
    cdef vector[double] sums
    configure(context, workers)
    with nogil:
        sums = cpp_nearest_to_points(
            context, blocks.points.get()[0], &centers[0, 0], centers.shape[0],
            &labels[0], &distances[0],
        )
    return as_bytes(sums.data(), sums.size() * sizeof(double))


def nearest_to_pixels(
    Pixels image not None, const double[:, ::1] centers, int32_t[::1] labels, int workers
):
    cdef Context context
    configure(context, workers)
    with nogil:
        cpp_nearest_to_pixels(context, image.view, &centers[0, 0], centers.shape[0], &labels[0])


cdef class Gaussians:
    """A mixture, in the form in which the kernels read it."""

    cdef tuple owners
    cdef Mixture mixture

    def __cinit__(
        self,
        const float[:, ::1] means,
        const float[:, ::1] biases,
        const float[:, ::1] whitening,
        const float[::1] log_scales,
        bint diagonal,
    ):
        self.owners = (means, biases, whitening, log_scales)
        self.mixture = Mixture(
            means.shape[0], means.shape[1], &means[0, 0], &biases[0, 0], &whitening[0, 0],
            &log_scales[0], diagonal,
        )

    def moments(self, PointBlocks blocks not None, bint hard, int workers):
        """Return the bytes of an array of float64."""
        cdef Context context
        cdef vector[double] sums
        configure(context, workers)
        with nogil:
            sums = mixture_moments(context, blocks.points.get()[0], self.mixture, hard)
        return as_bytes(sums.data(), sums.size() * sizeof(double))

    def classify(self, PointBlocks blocks not None, int32_t[::1] labels, int workers):
        cdef Context context
        configure(context, workers)
        with nogil:
            mixture_labels(context, blocks.points.get()[0], self.mixture, &labels[0])

    def evaluate(
        self,
        Pixels image not None,
        int workers,
        int32_t[::1] labels=None,
        float[::1] log_densities=None,
        float[::1] probabilities=None,
    ):
        cdef Context context
        cdef MixtureMaps maps
        maps.labels = <int32_t*>NULL if labels is None else &labels[0]
        maps.log_densities = <float*>floats_or_null(log_densities)
        maps.probabilities = <float*>floats_or_null(probabilities)
        configure(context, workers)
        with nogil:
            evaluate_mixture(context, image.view, self.mixture, maps)


cdef class Tree:
    """The boxes of points, for finding those within a radius."""

    cdef PointBlocks owner
    cdef unique_ptr[PointTree] tree

    def __cinit__(self, PointBlocks blocks not None, int workers):
        cdef Context context
        self.owner = blocks
        configure(context, workers)
        with nogil:
            self.tree = build_tree(context, blocks.points.get()[0])

    def shift_windows(
        self,
        dict options,
        float[:, ::1] windows,
        double[::1] densities,
        uint8_t[::1] arrived,
        int workers,
    ):
        cdef Context context
        cdef WindowOptions settings = options
        configure(context, workers)
        with nogil:
            shift_windows(
                context, self.tree.get()[0], settings, &windows[0, 0], windows.shape[0],
                &densities[0], &arrived[0],
            )

    def choose_leaders(self, const int32_t[::1] places, double radius, int32_t[::1] leaders):
        cdef Context context
        configure(context, 1)
        with nogil:
            choose_leaders(context, self.tree.get()[0], &places[0], radius, &leaders[0])
