cdef extern from "labels/pooling.hpp" namespace "fastseg" nogil:
    cdef struct LabelMap:
        Grid grid
        const int32_t* labels
        int64_t count

    void cpp_sum_over_regions "fastseg::sum_over_regions"(
        Context&, LabelMap, Point cell, const float*, int64_t width, float* sums
    ) except +
    void cpp_count_over_regions "fastseg::count_over_regions"(
        Context&, LabelMap, Point cell, const int32_t*, int64_t width, float* sums
    ) except +
    void cpp_sum_along_borders "fastseg::sum_along_borders"(
        Context&, LabelMap, const int32_t* edges, int64_t edge_count, Spacing faces, Point cell,
        const float*, int64_t width, float* sums,
    ) except +
    void cpp_draw_borders "fastseg::draw_borders"(
        Context&, LabelMap, const int32_t* edges, int64_t edge_count, const float*, float* out
    ) except +


cdef LabelMap label_map(const int32_t[:, :, ::1] labels, int64_t count) noexcept:
    return LabelMap(
        Grid(labels.shape[0], labels.shape[1], labels.shape[2]), &labels[0, 0, 0], count
    )


def sum_over_regions(labels, cell, const float[:, ::1] values, float[:, ::1] sums):
    cdef Context context
    cdef LabelMap regions = label_map(labels, sums.shape[0])
    cdef Point extent = as_point(cell)
    configure(context, 1)
    with nogil:
        cpp_sum_over_regions(context, regions, extent, &values[0, 0], sums.shape[1], &sums[0, 0])


def count_over_regions(labels, cell, const int32_t[::1] words, float[:, ::1] sums):
    cdef Context context
    cdef LabelMap regions = label_map(labels, sums.shape[0])
    cdef Point extent = as_point(cell)
    configure(context, 1)
    with nogil:
        cpp_count_over_regions(context, regions, extent, &words[0], sums.shape[1], &sums[0, 0])


def sum_along_borders(
    labels,
    int64_t count,
    const int32_t[:, ::1] edges,
    faces,
    cell,
    const float[:, ::1] values,
    float[:, ::1] sums,
):
    cdef Context context
    cdef LabelMap regions = label_map(labels, count)
    cdef Spacing sizes = as_spacing(faces)
    cdef Point extent = as_point(cell)
    configure(context, 1)
    with nogil:
        cpp_sum_along_borders(
            context, regions, &edges[0, 0], edges.shape[0], sizes, extent,
            &values[0, 0], values.shape[0], &sums[0, 0],
        )


def draw_borders(
    labels,
    int64_t count,
    const int32_t[:, ::1] edges,
    const float[::1] values,
    float[::1] out,
    int workers,
):
    cdef Context context
    cdef LabelMap regions = label_map(labels, count)
    configure(context, workers)
    with nogil:
        cpp_draw_borders(context, regions, &edges[0, 0], edges.shape[0], &values[0], &out[0])
