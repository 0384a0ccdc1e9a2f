cdef extern from "metrics/boundary_benchmark.hpp" namespace "fastseg" nogil:
    cdef struct MatchCounts:
        pass

    void cpp_match_boundaries "fastseg::match_boundaries"(
        Context&, Grid, const uint16_t* levels, const uint8_t* truths, int64_t people, double reach,
        const uint16_t* cuts, int64_t cut_count, MatchCounts*,
    ) except +


def match_boundaries(
    const uint16_t[:, ::1] levels,
    const uint8_t[:, :, ::1] truths,
    double reach,
    const uint16_t[::1] cuts,
    int64_t[:, ::1] counts,
    int workers,
):
    """Write a row of (recalled, precise, found) for each cut."""
    cdef Context context
    cdef Grid grid = Grid(1, levels.shape[0], levels.shape[1])
    configure(context, workers)
    with nogil:
        cpp_match_boundaries(
            context, grid, &levels[0, 0], &truths[0, 0, 0], truths.shape[0], reach,
            &cuts[0], cuts.shape[0], <MatchCounts*>&counts[0, 0],
        )
