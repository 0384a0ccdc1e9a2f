cdef extern from "regions/agglomeration.hpp" namespace "fastseg" nogil:
    cdef struct Merge:
        pass

    cdef struct RegionSums:
        int64_t count, edge_count
        const int32_t* edges
        const float* borders
        int64_t cues
        const float* sizes
        const float* descriptors
        const int64_t* widths
        int64_t descriptor_count, histograms
        float length_power, area_power

    cdef struct BorderModel:
        const float* floors
        const float* weights

    void cpp_describe_borders "fastseg::describe_borders"(
        const RegionSums&, const float* floors, float* out
    ) except +
    void cpp_border_strengths "fastseg::border_strengths"(
        const RegionSums&, const BorderModel&, float* out
    ) except +
    vector[Merge] cpp_agglomerate "fastseg::agglomerate"(
        Context&, const RegionSums&, const BorderModel&, double share, int64_t until
    ) except +
    void cpp_average_levels "fastseg::average_levels"(
        Context&, const RegionSums&, const BorderModel&, const vector[double]&, float* levels
    ) except +
    void cpp_meeting_levels "fastseg::meeting_levels"(
        Context&, int64_t leaves, span[Merge], const int32_t* edges, int64_t edge_count, float*
    ) except +
    void cpp_find_parents "fastseg::find_parents"(int64_t leaves, span[Merge], int32_t*) except +
    void cpp_gather_boxes "fastseg::gather_boxes"(span[int32_t], int64_t axes, int64_t*) except +


cdef RegionSums sums_of(regions) except *:
    """Of a tuple of arrays, which the caller keeps alive."""
    cdef const int32_t[:, ::1] edges = regions.edges
    cdef const float[:, ::1] borders = regions.borders, descriptors = regions.descriptors
    cdef const float[::1] sizes = regions.sizes
    cdef const int64_t[::1] widths = regions.widths
    return RegionSums(
        sizes.shape[0], edges.shape[0], &edges[0, 0], &borders[0, 0], borders.shape[1] - 1,
        &sizes[0], &descriptors[0, 0], &widths[0], widths.shape[0], regions.histograms,
        1. / (regions.ndim - 1), 2. / regions.ndim,
    )


cdef BorderModel model_of(const float[::1] floors, const float[::1] weights) noexcept:
    if weights is None:
        return BorderModel(&floors[0], NULL)
    return BorderModel(&floors[0], &weights[0])


cdef span[Merge] merges_of(const uint8_t[::1] raw) noexcept:
    return span[Merge](<Merge*>&raw[0], raw.shape[0] // sizeof(Merge))


def describe_borders(regions, const float[::1] floors, float[:, ::1] out):
    cdef RegionSums sums = sums_of(regions)
    with nogil:
        cpp_describe_borders(sums, &floors[0], &out[0, 0])


def border_strengths(regions, floors, weights, float[::1] out):
    cdef RegionSums sums = sums_of(regions)
    cdef BorderModel model = model_of(floors, weights)
    with nogil:
        cpp_border_strengths(sums, model, &out[0])


def agglomerate(regions, floors, weights, double share, int64_t until):
    """Return the bytes of an array of (int32 first, int32 second, float32 level)."""
    cdef Context context
    cdef RegionSums sums = sums_of(regions)
    cdef BorderModel model = model_of(floors, weights)
    cdef vector[Merge] merges
    configure(context, 1)
    with nogil:
        merges = cpp_agglomerate(context, sums, model, share, until)
    return as_bytes(merges.data(), merges.size() * sizeof(Merge))


def average_levels(regions, floors, weights, vector[double] shares, float[::1] levels, int workers):
    cdef Context context
    cdef RegionSums sums = sums_of(regions)
    cdef BorderModel model = model_of(floors, weights)
    configure(context, workers)
    with nogil:
        cpp_average_levels(context, sums, model, shares, &levels[0])


def meeting_levels(int64_t leaves, raw_merges, const int32_t[:, ::1] edges, float[::1] levels):
    cdef Context context
    cdef span[Merge] merges = merges_of(raw_merges)
    configure(context, 1)
    with nogil:
        cpp_meeting_levels(context, leaves, merges, &edges[0, 0], edges.shape[0], &levels[0])


def find_parents(int64_t leaves, raw_merges, int32_t[::1] parents):
    cdef span[Merge] merges = merges_of(raw_merges)
    with nogil:
        cpp_find_parents(leaves, merges, &parents[0])


def gather_boxes(const int32_t[::1] parents, int64_t[:, ::1] boxes):
    cdef span[int32_t] nodes = span[int32_t](<int32_t*>&parents[0], parents.shape[0])
    with nogil:
        cpp_gather_boxes(nodes, boxes.shape[1] // 2, &boxes[0, 0])
