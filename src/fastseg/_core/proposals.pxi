cdef extern from "regions/object_proposals.hpp" namespace "fastseg" nogil:
    cdef struct Boxes:
        const float* corners
        int64_t count

    cdef struct Outlines:
        Boxes boxes
        const float* weights
        const float* strengths

    void cpp_measure_boxes "fastseg::measure_boxes"(
        Context&, Boxes, const Outlines&, float* out
    ) except +
    vector[int64_t] cpp_suppress_overlaps "fastseg::suppress_overlaps"(
        Context&, Boxes, float overlap, int64_t most
    ) except +


def measure_boxes(
    const float[:, ::1] boxes,
    const float[:, ::1] regions,
    const float[::1] weights,
    const float[::1] strengths,
    float[:, ::1] out,
    int workers,
):
    cdef Context context
    cdef Boxes given = Boxes(&boxes[0, 0], boxes.shape[1])
    cdef Outlines outlines = Outlines(
        Boxes(&regions[0, 0], regions.shape[1]), &weights[0], &strengths[0]
    )
    configure(context, workers)
    with nogil:
        cpp_measure_boxes(context, given, outlines, &out[0, 0])


def suppress_overlaps(const float[:, ::1] boxes, float overlap, int64_t most):
    """Return the bytes of an array of int64."""
    cdef Context context
    cdef Boxes given = Boxes(&boxes[0, 0], boxes.shape[1])
    cdef vector[int64_t] kept
    configure(context, 1)
    with nogil:
        kept = cpp_suppress_overlaps(context, given, overlap, most)
    return as_bytes(kept.data(), kept.size() * sizeof(int64_t))
