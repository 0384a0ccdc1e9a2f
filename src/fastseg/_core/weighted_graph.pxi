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


cdef extern from "regions/normalized_cut.hpp" namespace "fastseg" nogil:
    double cpp_improve_cut "fastseg::improve_cut"(
        Context&, const WeightedGraph&, int64_t part_count, int32_t* parts, uint8_t* at_border
    ) except +


cdef extern from "regions/minimum_cut.hpp" namespace "fastseg" nogil:
    int64_t cpp_group_inseparable "fastseg::group_inseparable"(
        Context&, const WeightedGraph&, double bound, int32_t* groups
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


def improve_cut(graph, int64_t part_count, int32_t[::1] parts, uint8_t[::1] at_border):
    cdef Context context
    cdef WeightedGraph view = graph_of(graph)
    cdef double value
    configure(context, 1)
    with nogil:
        value = cpp_improve_cut(context, view, part_count, &parts[0], &at_border[0])
    return value
