cdef extern from "cuts/grid_max_flow.hpp" namespace "fastseg" nogil:
    cdef cppclass Rounding:
        bint is_float
        double scale
        int64_t arc_limit, terminal_limit

    cdef cppclass CutValue:
        double real
        uint64_t high, low

    cdef cppclass GridCapacities:
        ArrayView source, sink, mask
        int neighbors
        ArrayView* arcs
        bint symmetric
        Rounding rounding
        bint boykov_kolmogorov

    cdef cppclass FlowSolver:
        void solve(Context&, uint8_t* source_side) except +
        void change_terminals(
            const int64_t* nodes, const ArrayView& before, const ArrayView& after, const Rounding&
        ) except +

    unique_ptr[FlowSolver] make_grid_solver(Context&, const GridCapacities&) except +
    CutValue grid_cut_value(Context&, const GridCapacities&, const uint8_t* source_side) except +


cdef extern from "cuts/max_flow.hpp" namespace "fastseg" nogil:
    cdef cppclass CppGraph "fastseg::Graph":
        CppGraph(Context&, int64_t nodes, const int32_t* ends, int64_t edges) except +
        int64_t degree

    cdef cppclass GraphCapacities:
        const CppGraph* graph
        ArrayView source, sink, forward, backward
        Rounding rounding
        bint boykov_kolmogorov

    unique_ptr[FlowSolver] make_graph_solver(Context&, const GraphCapacities&) except +
    CutValue graph_cut_value(Context&, const GraphCapacities&, const uint8_t* source_side) except +
    void read_edge_flows(Context&, const GraphCapacities&, const FlowSolver&, int64_t*) except +


cdef Rounding as_rounding(given) except *:
    cdef Rounding rounding
    rounding.is_float, rounding.scale, rounding.arc_limit, rounding.terminal_limit = given
    return rounding


cdef object as_number(const CutValue& value, bint is_float):
    return value.real if is_float else (<object>value.high << 32) + value.low


cdef class Network:
    """A residual network, and the solver's state."""

    cdef object owner
    cdef unique_ptr[FlowSolver] solver

    def solve(self, uint8_t[::1] source_side, int workers):
        cdef Context context
        configure(context, workers)
        with nogil:
            self.solver.get().solve(context, &source_side[0])

    def change_terminals(self, const int64_t[::1] nodes, Array before, Array after, given):
        cdef Rounding rounding = as_rounding(given)
        with nogil:
            self.solver.get().change_terminals(&nodes[0], before.view, after.view, rounding)


cdef class GridProblem:
    """Capacities on a grid, as the caller gave them."""

    cdef tuple owners
    cdef GridCapacities view

    def __cinit__(self, Array source, Array sink, Array mask, list arcs, symmetric, rounding, bk):
        self.view.boykov_kolmogorov = bk
        self.owners = (source, sink, mask, *arcs)
        self.view.source = view_of(source)
        self.view.sink = view_of(sink)
        self.view.mask = view_of(mask)
        self.view.neighbors = len(arcs)
        for neighbor in range(self.view.neighbors):
            self.view.arcs[neighbor] = view_of(arcs[neighbor])
        self.view.symmetric = symmetric
        self.view.rounding = as_rounding(rounding)

    def network(self, int workers):
        cdef Context context
        cdef Network network = Network()
        configure(context, workers)
        with nogil:
            network.solver = make_grid_solver(context, self.view)
        return network

    def cut_value(self, const uint8_t[::1] source_side, int workers):
        cdef Context context
        cdef CutValue value
        configure(context, workers)
        with nogil:
            value = grid_cut_value(context, self.view, &source_side[0])
        return as_number(value, self.view.rounding.is_float)


cdef class Graph:
    """The shape of a general graph."""

    cdef const int32_t[:, ::1] ends
    cdef unique_ptr[CppGraph] graph

    def __cinit__(self, int64_t nodes, const int32_t[:, ::1] ends, int workers):
        cdef Context context
        configure(context, workers)
        self.ends = ends
        with nogil:
            self.graph.reset(new CppGraph(context, nodes, &ends[0, 0], ends.shape[0]))

    @property
    def degree(self):
        return self.graph.get().degree


cdef class GraphProblem:
    """Capacities on a general graph, as the caller gave them."""

    cdef tuple owners
    cdef GraphCapacities view

    def __cinit__(
        self, Graph graph, Array source, Array sink, Array forward, Array back, rounding, bk
    ):
        self.view.boykov_kolmogorov = bk
        self.owners = (graph, source, sink, forward, back)
        self.view.graph = graph.graph.get()
        self.view.source = source.view
        self.view.sink = sink.view
        self.view.forward = forward.view
        self.view.backward = back.view
        self.view.rounding = as_rounding(rounding)

    def network(self, int workers):
        cdef Context context
        cdef Network network = Network()
        configure(context, workers)
        network.owner = self.owners[0]
        with nogil:
            network.solver = make_graph_solver(context, self.view)
        return network

    def cut_value(self, const uint8_t[::1] source_side, int workers):
        cdef Context context
        cdef CutValue value
        configure(context, workers)
        with nogil:
            value = graph_cut_value(context, self.view, &source_side[0])
        return as_number(value, self.view.rounding.is_float)

    def edge_flows(self, Network network, int64_t[::1] flows, int workers):
        cdef Context context
        configure(context, workers)
        with nogil:
            read_edge_flows(context, self.view, network.solver.get()[0], &flows[0])
