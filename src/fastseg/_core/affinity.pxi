cdef extern from "regions/affinity.hpp" namespace "fastseg" nogil:
    cdef struct PixelAffinity:
        Grid grid
        const int32_t* nodes
        const float* features
        int64_t feature_count
        const float* contours
        const Point* offsets
        const double* gains
        int64_t offset_count
        float floor

    void cpp_count_neighbors "fastseg::count_neighbors"(
        Context&, const PixelAffinity&, int32_t* counts
    ) except +
    void cpp_weigh_neighbors "fastseg::weigh_neighbors"(
        Context&, const PixelAffinity&, const int32_t*, int32_t*, double* weights, double* sums
    ) except +


cdef class PixelWeights:
    cdef tuple owners
    cdef PixelAffinity view

    def __cinit__(
        self,
        shape,
        const int32_t[::1] nodes,
        const float[:, ::1] features,
        const float[::1] contours,
        const int64_t[:, ::1] offsets,
        const double[::1] gains,
        float floor,
    ):
        self.owners = (nodes, features, contours, offsets, gains)
        self.view = PixelAffinity(
            as_grid(shape), &nodes[0], &features[0, 0], features.shape[0],
            NULL, <const Point*>&offsets[0, 0], &gains[0], gains.shape[0], floor,
        )
        if contours is not None:
            self.view.contours = &contours[0]

    def count(self, int32_t[::1] counts, int workers):
        cdef Context context
        configure(context, workers)
        with nogil:
            cpp_count_neighbors(context, self.view, &counts[0])

    def fill(
        self,
        const int32_t[::1] starts,
        int32_t[::1] neighbors,
        double[::1] weights,
        double[::1] sums,
        int workers,
    ):
        cdef Context context
        configure(context, workers)
        with nogil:
            cpp_weigh_neighbors(
                context, self.view, &starts[0], &neighbors[0], &weights[0], &sums[0]
            )
