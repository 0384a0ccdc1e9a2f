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


cdef extern from "regions/spectral.hpp" namespace "fastseg" nogil:
    cdef struct GraphLevel:
        WeightedGraph graph
        const int32_t* groups

    ctypedef const GraphLevel const_GraphLevel "const fastseg::GraphLevel"

    cdef cppclass Eigenproblem:
        span[const_GraphLevel] levels
        const int32_t* components
        double shift
        int64_t width

    cdef cppclass CppSearchSpace "fastseg::SearchSpace":
        void correct(Context&, double* overlaps, double* energies) except +
        void advance(Context&, const double*, const double* values, double* squares) except +
        void read_estimates(Context&, double* out) except +

    const int64_t kVectorsAtOnce
    unique_ptr[CppSearchSpace] make_search_space(
        Context&, const Eigenproblem&, const double* start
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


VECTORS_AT_ONCE = kVectorsAtOnce


cdef class SearchSpace:
    cdef tuple owners
    cdef unique_ptr[CppSearchSpace] space
    cdef int workers

    def __cinit__(
        self,
        levels,
        const int32_t[::1] components,
        double shift,
        const double[:, ::1] start,
        int workers,
    ):
        cdef Context context
        cdef Eigenproblem problem
        cdef vector[GraphLevel] views
        cdef const int32_t[::1] groups
        for graph, groups in levels:
            views.push_back(GraphLevel(graph_of(graph), NULL))
            if groups is not None:
                views.back().groups = &groups[0]
        self.owners, self.workers = (tuple(levels), components), workers
        problem.levels = span[const_GraphLevel](views.data(), views.size())
        problem.components, problem.shift, problem.width = &components[0], shift, start.shape[1]
        configure(context, workers)
        with nogil:
            self.space = make_search_space(context, problem, &start[0, 0])

    def correct(self, double[:, ::1] overlaps, double[:, ::1] energies):
        cdef Context context
        configure(context, self.workers)
        with nogil:
            self.space.get().correct(context, &overlaps[0, 0], &energies[0, 0])

    def advance(
        self, const double[:, ::1] coefficients, const double[::1] values, double[::1] squares
    ):
        cdef Context context
        configure(context, self.workers)
        with nogil:
            self.space.get().advance(context, &coefficients[0, 0], &values[0], &squares[0])

    def read_estimates(self, double[:, ::1] out):
        cdef Context context
        configure(context, self.workers)
        with nogil:
            self.space.get().read_estimates(context, &out[0, 0])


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
