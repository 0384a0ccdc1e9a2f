cdef extern from "clustering/point_set.hpp" namespace "fastseg" nogil:
    const int64_t kBlock
    const int kLatticeBits

    cdef cppclass PointSet:
        const int64_t size, channels, blocks
        float& at(int64_t point, int64_t channel)

    cdef struct Lattice:
        double origin, step
        int bits

    unique_ptr[PointSet] collect_points(
        Context&, const ImageView&, const float* weights, Lattice, int32_t* places
    ) except +
    void cpp_spread_labels "fastseg::spread_labels"(
        Context&, const int32_t* labels, int32_t* places, int64_t count
    ) except +
    vector[double] point_moments(Context&, const PointSet&) except +


cdef extern from "clustering/starts.hpp" namespace "fastseg" nogil:
    cdef struct SampleRule:
        const float* mean
        float even, by_distance
        uint32_t seed

    cdef struct Draw:
        pass

    vector[Draw] cpp_draw_sample "fastseg::draw_sample"(
        Context&, const ImageView&, const float* weights, const SampleRule&, Part
    ) except +
    void cpp_kmeans_plus_plus "fastseg::kmeans_plus_plus"(
        Context&, const float* values, const float* weights, int64_t count, int64_t channels,
        const double* uniforms, int64_t k, int64_t trials, int64_t* chosen,
    ) except +


BLOCK = kBlock
LATTICE_BITS = kLatticeBits


cdef class PointBlocks:
    """An image's values as weighted points."""

    cdef unique_ptr[PointSet] points
    cdef readonly int64_t size, padded_size

    def __cinit__(
        self,
        Pixels image not None,
        const float[::1] weights,
        lattice,
        int32_t[::1] places,
        int workers,
    ):
        cdef Context context
        cdef Lattice levels = Lattice(lattice[0], lattice[1], lattice[2])
        configure(context, workers)
        with nogil:
            self.points = collect_points(
                context, image.view, floats_or_null(weights), levels, &places[0]
            )
        self.size = self.points.get().size
        self.padded_size = self.points.get().blocks * kBlock

    def take(self, const int64_t[::1] points, float[:, ::1] out):
        """Write a row for each point: its channels, and then its weight."""
        cdef int64_t i, c
        with nogil:
            for i in range(out.shape[0]):
                for c in range(out.shape[1]):
                    out[i, c] = self.points.get().at(points[i], c)

    def moments(self, int workers):
        cdef Context context
        cdef vector[double] moments
        configure(context, workers)
        with nogil:
            moments = point_moments(context, self.points.get()[0])
        return moments


def spread_labels(const int32_t[::1] labels, int32_t[::1] places, int workers):
    cdef Context context
    configure(context, workers)
    with nogil:
        cpp_spread_labels(context, &labels[0], &places[0], places.shape[0])


def draw_sample(
    Pixels image not None,
    const float[::1] weights,
    const float[::1] mean,
    float even,
    float by_distance,
    uint32_t seed,
    part,
    int workers,
):
    """Return the bytes of an array of (int64 pixel, float64 weight)."""
    cdef Context context
    cdef SampleRule rule = SampleRule(&mean[0], even, by_distance, seed)
    cdef Part place = as_part(part)
    cdef vector[Draw] draws
    configure(context, workers)
    with nogil:
        draws = cpp_draw_sample(context, image.view, floats_or_null(weights), rule, place)
    return as_bytes(draws.data(), draws.size() * sizeof(Draw))


def kmeans_plus_plus(
    const float[:, ::1] values,
    const float[::1] weights,
    const double[:, ::1] uniforms,
    int64_t[::1] chosen,
):
    cdef Context context
    configure(context, 1)
    with nogil:
        cpp_kmeans_plus_plus(
            context, &values[0, 0], &weights[0], values.shape[1], values.shape[0],
            &uniforms[0, 0], uniforms.shape[0], uniforms.shape[1], &chosen[0],
        )
