ctypedef const int64_t const_index


cdef extern from "paths/search.hpp" namespace "fastseg" nogil:
    cdef cppclass CostMap:
        const void* data
        bint is_double
        Grid grid
        Spacing spacing
        int neighbors
        bint cut_corners, has_walls
        double least

    cdef enum class PathMethod:
        pass

    void find_distances(
        Context&, const CostMap&, PathMethod, span[const_index] sources, int64_t goal, double*
    ) except +


cdef extern from "paths/backtracking.hpp" namespace "fastseg" nogil:
    void trace_field(
        Context&, const CostMap&, const double*, span[const_index] sources, uint8_t*, int32_t*
    ) except +
    void trace_to_goal(
        Context&, const CostMap&, const double*, int64_t start, int64_t goal, uint8_t*, int32_t*
    ) except +
    vector[int64_t] cpp_follow_directions "fastseg::follow_directions"(
        Grid, int neighbors, const uint8_t* directions, int64_t first
    ) except +


cdef span[const_index] as_span(const int64_t[::1] indices) noexcept nogil:
    return span[const_index](&indices[0], <size_t>indices.shape[0])


cdef class Costs:
    """A contiguous array of float costs, and the steps that cross it."""

    cdef Array owner
    cdef CostMap view

    def __cinit__(self, Array costs not None, spacing, neighbors, cut_corners, has_walls, least):
        self.owner = costs
        self.view.data = costs.view.data
        self.view.is_double = costs.view.item_size == sizeof(double)
        self.view.grid = costs.view.grid
        self.view.spacing = as_spacing(spacing)
        self.view.neighbors = neighbors
        self.view.cut_corners = cut_corners
        self.view.has_walls = has_walls
        self.view.least = least

    def find_distances(
        self, int method, const int64_t[::1] sources, int64_t goal, double[::1] out, int workers
    ):
        cdef Context context
        configure(context, workers)
        with nogil:
            find_distances(context, self.view, <PathMethod>method, as_span(sources), goal, &out[0])

    def trace_field(
        self,
        const double[::1] distance,
        const int64_t[::1] sources,
        uint8_t[::1] directions,
        int32_t[::1] nearest,
        int workers,
    ):
        cdef Context context
        configure(context, workers)
        with nogil:
            trace_field(
                context, self.view, &distance[0], as_span(sources), &directions[0], &nearest[0]
            )

    def trace_to_goal(
        self,
        const double[::1] distance,
        int64_t start,
        int64_t goal,
        uint8_t[::1] directions,
        int32_t[::1] scratch,
    ):
        cdef Context context
        configure(context, 1)
        with nogil:
            trace_to_goal(
                context, self.view, &distance[0], start, goal, &directions[0], &scratch[0]
            )


def follow_directions(shape, int neighbors, const uint8_t[::1] directions, int64_t first):
    """Return the path's flat indices as the bytes of an int64 array."""
    cdef Grid grid = as_grid(shape)
    cdef vector[int64_t] path
    with nogil:
        path = cpp_follow_directions(grid, neighbors, &directions[0], first)
    return as_bytes(path.data(), path.size() * sizeof(int64_t))
