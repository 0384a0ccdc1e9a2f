cdef extern from "labels/components.hpp" namespace "fastseg" nogil:
    void cpp_label_similar "fastseg::label_similar"(
        Context&, Grid, const float*, int64_t channels, float distance, float cell,
        const ArrayView&, int32_t*,
    ) except +


cdef extern from "labels/distance_transform.hpp" namespace "fastseg" nogil:
    void cpp_squared_distance_transform "fastseg::squared_distance_transform"(
        Context&, Grid, Spacing, float* squares
    ) except +


cdef extern from "labels/label_pairs.hpp" namespace "fastseg" nogil:
    cdef struct LabelPair:
        pass

    vector[LabelPair] cpp_count_overlaps "fastseg::count_overlaps"(
        Context&, const int32_t*, const int32_t*, int64_t size, int64_t, int64_t
    ) except +


cdef extern from "labels/region_graph.hpp" namespace "fastseg" nogil:
    cdef struct RegionTable:
        int64_t count
        int64_t* sizes
        double* centroids
        int64_t* boxes
        double* means
        double* deviations

    void cpp_measure_regions "fastseg::measure_regions"(
        Context&, const ImageView&, const int32_t* labels, const RegionTable&
    ) except +
    vector[LabelPair] cpp_find_borders "fastseg::find_borders"(
        Context&, Grid, const int32_t* labels, int64_t label_count, Spacing faces
    ) except +


cdef extern from "labels/merge_regions.hpp" namespace "fastseg" nogil:
    cdef struct MergeRules:
        double alike
        int64_t min_size, min_distinct_size
        double distinct

    void cpp_merge_regions "fastseg::merge_regions"(
        Context&, int64_t count, int64_t channels, int64_t* sizes, double* means,
        const int32_t* edges, int64_t edge_count, const MergeRules&, int32_t* numbers,
    ) except +


cdef extern from "labels/watershed.hpp" namespace "fastseg" nogil:
    int64_t cpp_label_basins "fastseg::label_basins"(
        Context&, Grid, Spacing, const float* heights, int32_t* labels
    ) except +


def label_similar(
    shape,
    const float[:, ::1] values,
    float distance,
    float cell,
    Array mask,
    int32_t[::1] labels,
    int workers,
):
    cdef Context context
    cdef Grid grid = as_grid(shape)
    cdef ArrayView mask_view = view_of(mask)
    configure(context, workers)
    with nogil:
        cpp_label_similar(
            context, grid, &values[0, 0], values.shape[1], distance, cell, mask_view, &labels[0]
        )


def measure_regions(
    Pixels image not None,
    const int32_t[::1] labels,
    int64_t[::1] sizes,
    double[:, ::1] centroids,
    int64_t[:, ::1] boxes,
    double[:, ::1] means,
    double[:, ::1] deviations,
    int workers,
):
    cdef Context context
    cdef RegionTable table = RegionTable(
        sizes.shape[0], &sizes[0], &centroids[0, 0], &boxes[0, 0], &means[0, 0], &deviations[0, 0]
    )
    configure(context, workers)
    with nogil:
        cpp_measure_regions(context, image.view, &labels[0], table)


def find_borders(shape, const int32_t[::1] labels, int64_t label_count, faces, int workers):
    """Return the bytes of an array of (int32 first, int32 second, float64 amount)."""
    cdef Context context
    cdef Grid grid = as_grid(shape)
    cdef Spacing face_sizes = as_spacing(faces)
    cdef vector[LabelPair] borders
    configure(context, workers)
    with nogil:
        borders = cpp_find_borders(context, grid, &labels[0], label_count, face_sizes)
    return as_bytes(borders.data(), borders.size() * sizeof(LabelPair))


def squared_distance_transform(shape, spacing, float[::1] squares, int workers):
    cdef Context context
    cdef Grid grid = as_grid(shape)
    cdef Spacing steps = as_spacing(spacing)
    configure(context, workers)
    with nogil:
        cpp_squared_distance_transform(context, grid, steps, &squares[0])


def count_overlaps(
    const int32_t[::1] first,
    const int32_t[::1] second,
    int64_t first_count,
    int64_t second_count,
    int workers,
):
    """Return bytes as find_borders does."""
    cdef Context context
    cdef vector[LabelPair] pairs
    configure(context, workers)
    with nogil:
        pairs = cpp_count_overlaps(
            context, &first[0], &second[0], first.shape[0], first_count, second_count
        )
    return as_bytes(pairs.data(), pairs.size() * sizeof(LabelPair))


def merge_regions(
    int64_t[::1] sizes,
    double[:, ::1] means,
    const int32_t[:, ::1] edges,
    dict options,
    int32_t[::1] numbers,
):
    cdef Context context
    cdef MergeRules rules = options
    configure(context, 1)
    with nogil:
        cpp_merge_regions(
            context, sizes.shape[0], means.shape[1], &sizes[0], &means[0, 0],
            &edges[0, 0], edges.shape[0], rules, &numbers[0],
        )


def label_basins(shape, spacing, const float[::1] heights, int32_t[::1] labels, int workers):
    cdef Context context
    cdef Grid grid = as_grid(shape)
    cdef Spacing steps = as_spacing(spacing)
    cdef int64_t count
    configure(context, workers)
    with nogil:
        count = cpp_label_basins(context, grid, steps, &heights[0], &labels[0])
    return count
