cdef extern from "cuts/moves.hpp" namespace "fastseg" nogil:
    cdef cppclass MoveEnergy:
        ArrayView unary
        double unary_scale
        int64_t unary_limit
        const double* pairwise
        double edge_limit
        bint fits_32_bits
        const CppGraph* graph
        ArrayView edge_weights
        GridCapacities grid

    cdef cppclass MoveMaker:
        int64_t expand(Context&, int label) except +
        int64_t swap(Context&, int a, int b) except +
        void read_labels(int32_t* labels)

    unique_ptr[MoveMaker] make_move_maker(Context&, const MoveEnergy&, const int32_t*) except +


cdef extern from "cuts/local_updates.hpp" namespace "fastseg" nogil:
    cdef cppclass CppRandomField "fastseg::RandomField":
        CppRandomField(
            const CppGraph&, int64_t labels, const double*, const double*, const double*
        ) except +

    int64_t icm_sweep(Context&, const CppRandomField&, int32_t* labels) except +
    void gibbs_sweep(
        Context&, const CppRandomField&, double temperature, uint64_t seed, int32_t*, double*
    ) except +
    double mean_field_sweep(Context&, const CppRandomField&, double temperature, double*) except +


cdef extern from "cuts/belief_propagation.hpp" namespace "fastseg" nogil:
    double propagate_beliefs(
        Context&, const CppRandomField&, bint reweighted, double* messages, int32_t* labels
    ) except +


cdef class Moves:
    """A labelling that is improved by cuts. `weights` holds them as its forward capacities."""

    cdef object owner
    cdef unique_ptr[MoveMaker] maker
    cdef int workers

    def __cinit__(
        self,
        Array unary not None,
        double unary_scale,
        int64_t unary_limit,
        const double[:, ::1] pairwise,
        double edge_limit,
        bint fits_32_bits,
        weights,
        const int32_t[::1] labels,
        int workers,
    ):
        cdef Context context
        cdef MoveEnergy energy
        configure(context, workers)
        self.owner = weights
        self.workers = workers
        energy.unary = unary.view
        energy.unary_scale = unary_scale
        energy.unary_limit = unary_limit
        energy.pairwise = &pairwise[0, 0]
        energy.edge_limit = edge_limit
        energy.fits_32_bits = fits_32_bits
        if isinstance(weights, GraphProblem):
            energy.graph = (<GraphProblem>weights).view.graph
            energy.edge_weights = (<GraphProblem>weights).view.forward
            energy.grid.rounding = (<GraphProblem>weights).view.rounding
        else:
            energy.grid = (<GridProblem?>weights).view
        with nogil:
            self.maker = make_move_maker(context, energy, &labels[0])

    def expand(self, int label):
        cdef Context context
        cdef int64_t changes
        configure(context, self.workers)
        with nogil:
            changes = self.maker.get().expand(context, label)
        return changes

    def swap(self, int a, int b):
        cdef Context context
        cdef int64_t changes
        configure(context, self.workers)
        with nogil:
            changes = self.maker.get().swap(context, a, b)
        return changes

    def read_labels(self, int32_t[::1] labels):
        with nogil:
            self.maker.get().read_labels(&labels[0])


cdef class RandomField:
    """An energy on a general graph, for the methods that visit one site at a time."""

    cdef tuple owners
    cdef unique_ptr[CppRandomField] field
    cdef int workers

    def __cinit__(
        self,
        Graph graph not None,
        const double[:, ::1] unary,
        const double[:, ::1] pairwise,
        const double[::1] weights,
        int workers,
    ):
        self.owners = (graph, unary, weights)
        self.workers = workers
        with nogil:
            self.field.reset(new CppRandomField(
                graph.graph.get()[0], unary.shape[1], &unary[0, 0], &pairwise[0, 0], &weights[0]
            ))

    def icm_sweep(self, int32_t[::1] labels):
        cdef Context context
        cdef int64_t changes
        configure(context, self.workers)
        with nogil:
            changes = icm_sweep(context, self.field.get()[0], &labels[0])
        return changes

    def gibbs_sweep(
        self, double temperature, uint64_t seed, int32_t[::1] labels, double[:, ::1] marginals
    ):
        cdef Context context
        cdef double* sums = NULL
        if marginals is not None:
            sums = &marginals[0, 0]
        configure(context, self.workers)
        with nogil:
            gibbs_sweep(context, self.field.get()[0], temperature, seed, &labels[0], sums)

    def mean_field_sweep(self, double temperature, double[:, ::1] marginals):
        cdef Context context
        cdef double change
        configure(context, self.workers)
        with nogil:
            change = mean_field_sweep(context, self.field.get()[0], temperature, &marginals[0, 0])
        return change

    def propagate_beliefs(self, bint reweighted, double[:, ::1] messages, int32_t[::1] labels):
        cdef Context context
        cdef double bound
        configure(context, self.workers)
        with nogil:
            bound = propagate_beliefs(
                context, self.field.get()[0], reweighted, &messages[0, 0], &labels[0]
            )
        return bound
