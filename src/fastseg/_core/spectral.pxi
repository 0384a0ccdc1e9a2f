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
