ctypedef const int64_t const_index


cdef extern from "paths/step_model.hpp" namespace "fastseg" nogil:
    cdef cppclass CostMap:
        const void* data
        bint is_double
        Grid grid
        Spacing spacing
        int neighbors
        bint cut_corners, has_walls, charges_entered
        double least, greatest
        double scales[26]
        const double* factors[26]


cdef extern from "paths/backtracking.hpp" namespace "fastseg" nogil:
    cdef cppclass Route:
        vector[int64_t] pixels
        double cost
        int64_t effort

    void trace_field(
        Context&, const CostMap&, const double*, bint, span[const_index] sources, uint8_t*, int32_t*
    ) except +
    vector[int64_t] cpp_follow_directions "fastseg::follow_directions"(
        Grid, int neighbors, const uint8_t* directions, int64_t first
    ) except +


cdef extern from "paths/search.hpp" namespace "fastseg" nogil:
    cdef enum class PathMethod:
        sweeps, heap

    cdef struct Turning:
        double penalty, memory

    cdef struct SearchRules:
        double limit
        bint bottleneck, stops_early
        double weight
        bint may_use_buckets
        const double* estimates

    void spread_distances(Context&, const CostMap&, double, span[const_index], double*) except +
    int64_t find_distances(
        Context&, const CostMap&, PathMethod, const SearchRules&, span[const_index], double*
    ) except +

    cdef cppclass CppRouter "fastseg::Router":
        CppRouter(const CostMap&, uint8_t* directions) except +
        void prepare(Context&) except +
        Route find(
            Context&, PathMethod, const SearchRules&, span[const_index], span[const_index]
        ) except +
        Route find_with_turns(
            Context&, Turning, const SearchRules&,
            span[const_index], span[const_index], span[const_index],
        ) except +


cdef extern from "paths/corridors.hpp" namespace "fastseg" nogil:
    bint has_narrow_corridors(const CostMap&, bint has_goal)


cdef extern from "paths/greedy.hpp" namespace "fastseg" nogil:
    Route walk_greedily(Context&, const CostMap&, int64_t start, int64_t goal) except +


cdef extern from "paths/seam.hpp" namespace "fastseg" nogil:
    cdef struct SeamRules:
        int64_t max_step
        bint cut_corners

    void cpp_fill_path_array "fastseg::fill_path_array"(
        Context&, const ArrayView&, SeamRules, double* totals, int32_t* previous
    ) except +


cdef extern from "paths/ridge_cost.hpp" namespace "fastseg" nogil:
    cdef struct LineBank:
        const int64_t* offsets
        int64_t filters, length, taps
        float deviation_weight

    void cpp_line_response "fastseg::line_response"(
        Context&, const LineBank&, const float* values, const float* squares, Grid, Box, float* out
    ) except +


cdef span[const_index] as_span(const int64_t[::1] indices) noexcept nogil:
    return span[const_index](&indices[0], <size_t>indices.shape[0])


cdef tuple unpack_route(Route& route):
    """The flat indices as the bytes of an int64 array, the cost, and the effort."""
    pixels = as_bytes(route.pixels.data(), route.pixels.size() * sizeof(int64_t))
    return pixels, route.cost, route.effort


cdef class Strategy:
    """How to search."""

    cdef object owner
    cdef PathMethod method
    cdef SearchRules rules

    def __cinit__(self, bint sweeps, limit, bottleneck, stops_early, weight, buckets, estimates):
        self.owner = estimates
        self.method = PathMethod.sweeps if sweeps else PathMethod.heap
        self.rules = SearchRules(
            limit, bottleneck, stops_early, weight, buckets, doubles_or_null(estimates)
        )


cdef class Costs:
    """A contiguous array of float costs, and the steps that cross it."""

    cdef tuple owners
    cdef CostMap view

    def __cinit__(
        self, Array costs not None, spacing, cut_corners, has_walls, rates, entered, scales, factors
    ):
        self.owners = (costs, factors)
        self.view.data = costs.view.data
        self.view.is_double = costs.view.item_size == sizeof(double)
        self.view.grid = costs.view.grid
        self.view.spacing = as_spacing(spacing)
        self.view.neighbors = len(scales)
        self.view.cut_corners = cut_corners
        self.view.has_walls = has_walls
        self.view.least, self.view.greatest = rates
        self.view.charges_entered = entered
        cdef int k
        for k in range(self.view.neighbors):
            self.view.scales[k] = scales[k]
            self.view.factors[k] = doubles_or_null(factors[k])

    def has_narrow_corridors(self, bint has_goal):
        return has_narrow_corridors(self.view, has_goal)

    def find_distances(
        self, Strategy how not None, const int64_t[::1] sources, double[::1] out, int workers
    ):
        cdef Context context
        cdef int64_t effort
        configure(context, workers)
        with nogil:
            effort = find_distances(
                context, self.view, how.method, how.rules, as_span(sources), &out[0]
            )
        return effort

    def spread(self, double limit, const int64_t[::1] starts, double[::1] distance, int workers):
        cdef Context context
        configure(context, workers)
        with nogil:
            spread_distances(context, self.view, limit, as_span(starts), &distance[0])

    def trace_field(
        self,
        Strategy how not None,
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
                context, self.view, &distance[0], how.rules.bottleneck, as_span(sources),
                &directions[0], &nearest[0],
            )

    def walk_greedily(self, int64_t start, int64_t goal):
        cdef Context context
        cdef Route route
        configure(context, 1)
        with nogil:
            route = walk_greedily(context, self.view, start, goal)
        return unpack_route(route)


cdef class Router:
    """Searches over one map, one at a time."""

    cdef tuple owners
    cdef unique_ptr[CppRouter] router

    def __cinit__(self, Costs costs not None, uint8_t[::1] directions):
        self.owners = (costs, directions)
        self.router.reset(new CppRouter(costs.view, &directions[0]))

    def prepare(self, int workers):
        cdef Context context
        configure(context, workers)
        with nogil:
            self.router.get().prepare(context)

    def find(
        self,
        Strategy how not None,
        const int64_t[::1] sources,
        const int64_t[::1] goals,
        int workers,
    ):
        cdef Context context
        cdef Route route
        configure(context, workers)
        with nogil:
            route = self.router.get().find(
                context, how.method, how.rules, as_span(sources), as_span(goals)
            )
        return unpack_route(route)

    def find_with_turns(
        self,
        Strategy how not None,
        double penalty,
        double memory,
        const int64_t[::1] sources,
        const int64_t[::1] waypoints,
        const int64_t[::1] goals,
        int workers,
    ):
        cdef Context context
        cdef Route route
        cdef Turning turning = Turning(penalty, memory)
        configure(context, workers)
        with nogil:
            route = self.router.get().find_with_turns(
                context, turning, how.rules, as_span(sources), as_span(waypoints), as_span(goals)
            )
        return unpack_route(route)


def follow_directions(shape, int neighbors, const uint8_t[::1] directions, int64_t first):
    """Return the path's flat indices as the bytes of an int64 array."""
    cdef Grid grid = as_grid(shape)
    cdef vector[int64_t] path
    with nogil:
        path = cpp_follow_directions(grid, neighbors, &directions[0], first)
    return as_bytes(path.data(), path.size() * sizeof(int64_t))


def fill_path_array(
    Array costs not None,
    int64_t max_step,
    bint cut_corners,
    double[::1] totals,
    int32_t[::1] previous,
    int workers,
):
    cdef Context context
    cdef SeamRules rules = SeamRules(max_step, cut_corners)
    configure(context, workers)
    with nogil:
        cpp_fill_path_array(context, costs.view, rules, &totals[0], &previous[0])


def line_response(
    const int64_t[:, ::1] offsets,
    int64_t taps,
    float deviation_weight,
    const float[:, :, :, ::1] padded,
    first,
    float[:, :, ::1] out,
    int workers,
):
    """`padded` holds the values, and then the squares."""
    cdef Context context
    cdef LineBank bank = LineBank(
        &offsets[0, 0], offsets.shape[0], offsets.shape[1], taps, deviation_weight
    )
    cdef Grid grid = Grid(padded.shape[1], padded.shape[2], padded.shape[3])
    cdef Box inner = Box(
        Point(first[0], first[1], first[2]),
        Point(first[0] + out.shape[0], first[1] + out.shape[1], first[2] + out.shape[2]),
    )
    configure(context, workers)
    with nogil:
        cpp_line_response(
            context, bank, &padded[0, 0, 0, 0], &padded[1, 0, 0, 0], grid, inner, &out[0, 0, 0]
        )
