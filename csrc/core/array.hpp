// Views of the caller's arrays, whatever their type and strides.
#pragma once

#include <cstdint>
#include <cstring>
#include <stdexcept>
#include <type_traits>

#include "core/grid.hpp"

namespace fastseg {

// For short runs, which end before the processor has noticed them.
inline void prefetch_bytes(const void* first, Index count) {
  for (Index byte = 0; byte < count + 63; byte += 64)
    __builtin_prefetch(static_cast<const char*>(first) + byte);
  asm volatile("");  // g++ drops the calls to a function that only prefetches.
}

// (planes, rows, columns, channels) elements in native byte order, possibly unaligned.
struct ArrayView {
  const std::uint8_t* data = nullptr;
  char kind = 'u';  // As in NumPy: 'u', 'i' or 'f'.
  int item_size = 1;
  Grid grid;
  Index channels = 1;
  Point strides;  // In bytes, like channel_stride.
  Index channel_stride = 0;

  explicit operator bool() const { return data != nullptr; }
  const std::uint8_t* at(Point p, Index channel = 0) const {
    return data + p.plane * strides.plane + p.row * strides.row + p.column * strides.column +
           channel * channel_stride;
  }
  // `start` may lie outside.
  void prefetch(Point start, Index count) const {
    if (grid.box().contains(start) && strides.column <= 32)
      prefetch_bytes(at(start), count * strides.column);
  }
};

template <class T>
T read(const std::uint8_t* address) {
  T value;
  std::memcpy(&value, address, sizeof value);
  return value;
}

// Calls visit(T{}) with the array's element type.
template <class Visit>
decltype(auto) with_element_type(const ArrayView& array, Visit&& visit) {
  const bool is_signed = array.kind == 'i';
  if (array.kind == 'f') return array.item_size == 4 ? visit(float{}) : visit(double{});
  switch (array.item_size) {
    case 1:
      return is_signed ? visit(std::int8_t{}) : visit(std::uint8_t{});
    case 2:
      return is_signed ? visit(std::int16_t{}) : visit(std::uint16_t{});
    case 4:
      return is_signed ? visit(std::int32_t{}) : visit(std::uint32_t{});
    default:
      return is_signed ? visit(std::int64_t{}) : visit(std::uint64_t{});
  }
}

// Calls visit(n), with n as a compile-time constant if it is one of `Likely`, so that one loop
// is unrolled for the common sizes and still serves the others.
template <Index... Likely, class Visit>
void with_constant(Index n, Visit&& visit) {
  const bool matched =
      ((n == Likely && (visit(std::integral_constant<Index, Likely>{}), 1)) || ...);
  if (!matched) visit(n);
}

// The same where n is always one of `Possible`.
template <Index... Possible, class Visit>
void with_one_of(Index n, Visit&& visit) {
  with_constant<Possible...>(n, [&]<class N>(N constant) {
    if constexpr (std::is_integral_v<N>)
      throw std::logic_error("no kernel for this size");
    else
      visit(constant);
  });
}

}  // namespace fastseg
