cdef extern from "regions/coarsening.hpp" namespace "fastseg" nogil:
    cdef struct WeightedGraph:
        int64_t nodes
        const int32_t* starts
        const int32_t* neighbors
        const double* weights
        const double* volumes

    cdef struct ContractedGraph:
        int64_t nodes
        int32_t* starts
        int32_t* neighbors
        double* weights
        double* volumes

    int64_t cpp_group_nodes "fastseg::group_nodes"(
        Context&, const WeightedGraph&, int32_t* groups
    ) except +
    void cpp_contract "fastseg::contract"(
        Context&, const WeightedGraph&, const int32_t* groups, const ContractedGraph&
    ) except +


cdef extern from "regions/multigrid.hpp" namespace "fastseg" nogil:
    cdef struct GraphLevel:
        WeightedGraph graph
        const int32_t* groups

    void cpp_apply_laplacian "fastseg::apply_laplacian"(
        Context&, const WeightedGraph&, int64_t width, const double*, double*
    ) except +
    void cpp_invert_laplacian "fastseg::invert_laplacian"(
        Context&, const vector[GraphLevel]&, double shift, int64_t width, const double*, double*
    ) except +


cdef extern from "regions/normalized_cut.hpp" namespace "fastseg" nogil:
    double cpp_improve_cut "fastseg::improve_cut"(
        Context&, const WeightedGraph&, int64_t part_count, int32_t* parts, uint8_t* at_border
    ) except +


cdef extern from "regions/minimum_cut.hpp" namespace "fastseg" nogil:
    int64_t cpp_group_inseparable "fastseg::group_inseparable"(
        Context&, const WeightedGraph&, double bound, int32_t* groups
    ) except +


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


cdef WeightedGraph graph_of(graph) except *:
    """Of a tuple of arrays, which the caller keeps alive."""
    cdef const int32_t[::1] starts = graph[0], neighbors = graph[1]
    cdef const double[::1] weights = graph[2], volumes = graph[3]
    return WeightedGraph(volumes.shape[0], &starts[0], &neighbors[0], &weights[0], &volumes[0])


def group_nodes(graph, int32_t[::1] groups, int workers):
    cdef Context context
    cdef WeightedGraph view = graph_of(graph)
    cdef int64_t count
    configure(context, workers)
    with nogil:
        count = cpp_group_nodes(context, view, &groups[0])
    return count


def group_inseparable(graph, double bound, int32_t[::1] groups):
    cdef Context context
    cdef WeightedGraph view = graph_of(graph)
    cdef int64_t count
    configure(context, 1)
    with nogil:
        count = cpp_group_inseparable(context, view, bound, &groups[0])
    return count


def contract(
    graph,
    const int32_t[::1] groups,
    int32_t[::1] starts,
    int32_t[::1] neighbors,
    double[::1] weights,
    double[::1] volumes,
    int workers,
):
    cdef Context context
    cdef WeightedGraph view = graph_of(graph)
    cdef ContractedGraph out = ContractedGraph(
        volumes.shape[0], &starts[0], &neighbors[0], &weights[0], &volumes[0]
    )
    configure(context, workers)
    with nogil:
        cpp_contract(context, view, &groups[0], out)


def apply_laplacian(graph, const double[:, ::1] vectors, double[:, ::1] out, int workers):
    cdef Context context
    cdef WeightedGraph view = graph_of(graph)
    configure(context, workers)
    with nogil:
        cpp_apply_laplacian(context, view, vectors.shape[1], &vectors[0, 0], &out[0, 0])


def invert_laplacian(
    levels, double shift, const double[:, ::1] vectors, double[:, ::1] out, int workers
):
    cdef Context context
    cdef vector[GraphLevel] views
    cdef const int32_t[::1] groups
    for graph, groups in levels:
        views.push_back(GraphLevel(graph_of(graph), NULL))
        if groups is not None:
            views.back().groups = &groups[0]
    configure(context, workers)
    with nogil:
        cpp_invert_laplacian(context, views, shift, vectors.shape[1], &vectors[0, 0], &out[0, 0])


def improve_cut(graph, int64_t part_count, int32_t[::1] parts, uint8_t[::1] at_border):
    cdef Context context
    cdef WeightedGraph view = graph_of(graph)
    cdef double value
    configure(context, 1)
    with nogil:
        value = cpp_improve_cut(context, view, part_count, &parts[0], &at_border[0])
    return value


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
