cdef extern from "edges/canny.hpp" namespace "fastseg" nogil:
    cdef struct LoosePixel:
        pass

    vector[LoosePixel] cpp_canny_of_core "fastseg::canny_of_core"(
        Context&, const ImageView&, double sigma, float low, float high, Box core, uint8_t* edges
    ) except +


cdef extern from "edges/canny_threshold.hpp" namespace "fastseg" nogil:
    cdef cppclass GradientSample:
        vector[float] magnitudes, roughness
        int64_t valid

    cdef cppclass CppSampling "fastseg::Sampling":
        CppSampling(Grid, double sigma)
        bint widen(int64_t found)

    GradientSample sample_gradient(Context&, const ImageView&, Part, const CppSampling&) except +
    float threshold_of(const GradientSample&, const CppSampling&, Spacing) except +


cdef extern from "cuts/region_discharge.hpp" namespace "fastseg" nogil:
    cdef struct RegionState:
        void* planes
        bint is_wide
        Grid window
        Box core
        int neighbors

    void cpp_start_region "fastseg::start_region"(
        Context&, const GridCapacities&, const RegionState&, int32_t* levels
    ) except +
    void cpp_discharge_region "fastseg::discharge_region"(
        Context&, const RegionState&, int32_t* levels
    ) except +


def canny_of_core(
    Pixels image not None, double sigma, float low, float high, part, uint8_t[::1] edges,
    int workers,
):
    """Return the bytes of (int64 pixel, int64 chain)."""
    cdef Context context
    cdef Box core = as_part(part).core
    cdef vector[LoosePixel] loose
    configure(context, workers)
    with nogil:
        loose = cpp_canny_of_core(context, image.view, sigma, low, high, core, &edges[0])
    return as_bytes(loose.data(), loose.size() * sizeof(LoosePixel))


cdef class Sampling:
    """The pixels from which Canny's threshold is taken, after samples of these sizes."""

    cdef unique_ptr[CppSampling] plan
    cdef readonly bint is_done

    def __cinit__(self, shape, double sigma, sizes):
        self.plan.reset(new CppSampling(as_grid(shape), sigma))
        for size in sizes:
            self.is_done = not self.plan.get().widen(size)

    def take(self, Pixels image not None, part, int workers):
        """Return the bytes of float32 magnitudes and roughness, and the count of valid pixels."""
        cdef Context context
        cdef Part place = as_part(part)
        cdef GradientSample sample
        configure(context, workers)
        with nogil:
            sample = sample_gradient(context, image.view, place, self.plan.get()[0])
        size = sample.magnitudes.size() * sizeof(float)
        magnitudes = as_bytes(sample.magnitudes.data(), size)
        return magnitudes, as_bytes(sample.roughness.data(), size), sample.valid

    def threshold(self, const float[::1] magnitudes, const float[::1] roughness, valid, spacing):
        cdef GradientSample sample
        sample.magnitudes.assign(&magnitudes[0], &magnitudes[0] + magnitudes.shape[0])
        sample.roughness.assign(&roughness[0], &roughness[0] + roughness.shape[0])
        sample.valid = valid
        return threshold_of(sample, self.plan.get()[0], as_spacing(spacing))


cdef RegionState as_region(uint8_t[:, :, :, :, ::1] planes, part) except *:
    """From the bytes of (1 + neighbours, planes, rows, columns)."""
    cdef Grid window = Grid(planes.shape[1], planes.shape[2], planes.shape[3])
    return RegionState(
        &planes[0, 0, 0, 0, 0], planes.shape[4] == 8, window, as_part(part).core,
        planes.shape[0] - 1,
    )


def start_region(GridProblem problem not None, planes, part, int32_t[::1] levels, int workers):
    cdef Context context
    cdef RegionState state = as_region(planes, part)
    configure(context, workers)
    with nogil:
        cpp_start_region(context, problem.view, state, &levels[0])


def discharge_region(planes, part, int32_t[::1] levels, int workers):
    cdef Context context
    cdef RegionState state = as_region(planes, part)
    configure(context, workers)
    with nogil:
        cpp_discharge_region(context, state, &levels[0])
