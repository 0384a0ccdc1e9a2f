import threading

from cpython.buffer cimport PyBUF_STRIDES, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_FromStringAndSize
from cpython.exc cimport PyErr_CheckSignals
from cpython.pythread cimport PyThread_get_thread_ident
from libc.stdint cimport int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libcpp.memory cimport unique_ptr
from libcpp.span cimport span
from libcpp.vector cimport vector


cdef extern from *:
    const char* FASTSEG_VERSION


cdef extern from "core/array.hpp" namespace "fastseg" nogil:
    cdef struct Point:
        int64_t plane, row, column

    cdef struct Box:
        Point begin, end

    cdef struct Grid:
        int64_t planes, rows, columns

    cdef struct Part:
        Grid whole
        Point origin
        Box core

    cdef struct Spacing:
        double plane, row, column

    cdef cppclass ArrayView:
        const uint8_t* data
        char kind
        int item_size
        Grid grid
        int64_t channels
        Point strides
        int64_t channel_stride


cdef extern from "core/neighborhood.hpp" namespace "fastseg" nogil:
    Point neighbor_offset(int count, int neighbor)


cdef extern from "core/context.hpp" namespace "fastseg" nogil:
    cdef cppclass Context:
        void configure(int workers, int (*interrupted)() except -1 nogil)

    cdef struct Progress:
        int (*report)(void* listener, int64_t iteration, double objective) except -1 nogil
        void* listener


cdef extern from "core/dispatch.hpp" namespace "fastseg" nogil:
    cdef enum class Isa:
        pass

    Isa active_isa
    Isa cpp_best_isa "fastseg::best_isa"()


VERSION = FASTSEG_VERSION.decode()


def best_isa():
    return <int>cpp_best_isa()


def use_isa(int level):
    global active_isa
    active_isa = <Isa>level


cdef int check_signals() except -1 nogil:
    # The exception stays set, and is raised once the C++ call has unwound.
    with gil:
        return PyErr_CheckSignals()


cdef int configure(Context& context, int workers) except -1:
    # Only the main thread handles signals, so no other has a reason to take the GIL.
    if threading.main_thread().ident == <unsigned long>PyThread_get_thread_ident():
        context.configure(workers, check_signals)
    else:
        context.configure(workers, NULL)
    return 0


cdef int call_listener(void* listener, int64_t iteration, double objective) except -1 nogil:
    with gil:
        (<object>listener)(iteration, objective)
    return 0


cdef Progress as_progress(listener) noexcept:
    cdef Progress progress
    progress.report = call_listener
    progress.listener = NULL if listener is None else <void*>listener
    return progress


cdef Grid as_grid(shape) except *:
    return Grid(shape[0], shape[1], shape[2])


cdef Point as_point(place) except *:
    return Point(place[0], place[1], place[2])


cdef Part as_part(part) except *:
    """From the whole shape, the window's origin, and the corners of the core in the window."""
    return Part(as_grid(part[0]), as_point(part[1]), Box(as_point(part[2]), as_point(part[3])))


cdef Spacing as_spacing(steps) except *:
    return Spacing(steps[0], steps[1], steps[2])


cdef const double* doubles_or_null(const double[::1] values) noexcept:
    return <const double*>NULL if values is None else &values[0]


cdef const float* floats_or_null(const float[::1] values) noexcept nogil:
    return <const float*>NULL if values is None else &values[0]


cdef bytearray as_bytes(const void* data, size_t size):
    """For results whose length is not known beforehand."""
    return PyByteArray_FromStringAndSize(<const char*>data, size)


cdef class Array:
    """A NumPy array of any dtype, with up to three axes and then perhaps its channels."""

    cdef Py_buffer buffer
    cdef ArrayView view

    def __cinit__(self, array, *, bint channels=False):
        # A typed memoryview would fix the dtype.
        PyObject_GetBuffer(array, &self.buffer, PyBUF_STRIDES)
        cdef int64_t[4] shape = [1, 1, 1, 1]
        cdef int64_t[4] strides = [0, 0, 0, self.buffer.itemsize]
        cdef int axis, first = 3 + channels - self.buffer.ndim
        if first < 0:
            raise ValueError("the core takes at most three axes")
        for axis in range(self.buffer.ndim):
            shape[first + axis] = self.buffer.shape[axis]
            strides[first + axis] = self.buffer.strides[axis]
        kind = array.dtype.kind
        self.view.data = <const uint8_t*>self.buffer.buf
        self.view.kind = ord("u") if kind == "b" else ord(kind)
        self.view.item_size = self.buffer.itemsize
        self.view.grid = Grid(shape[0], shape[1], shape[2])
        self.view.channels = shape[3]
        self.view.strides = Point(strides[0], strides[1], strides[2])
        self.view.channel_stride = strides[3]

    def __dealloc__(self):
        PyBuffer_Release(&self.buffer)


cdef ArrayView view_of(Array array) noexcept:
    cdef ArrayView absent
    return absent if array is None else array.view


def neighbor_offsets(int count):
    cdef Point offset
    offsets = []
    for neighbor in range(count):
        offset = neighbor_offset(count, neighbor)
        offsets.append((offset.plane, offset.row, offset.column))
    return offsets
