// From the caller's capacities, of any type, to the integers that the solvers work in.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <vector>

#include "core/array.hpp"
#include "core/thread_pool.hpp"

namespace fastseg {

struct Rounding {
  bool is_float = false;  // If not, all capacities are integers and are taken as they are.
  double scale = 1;       // A power of two.
  // After scaling. An arc above the first limit is in no minimum cut, and a node's net terminal
  // capacity above the second is more than its arcs can carry, so both may be cut down.
  std::int64_t arc_limit = 0, terminal_limit = 0;

  template <class Capacity>
  Capacity arc(auto value) const {
    return limited<Capacity>(value, arc_limit);
  }
  template <class Capacity, class Number>
  Capacity terminal(Number source, Number sink) const {
    return limited<Capacity>(source - sink, terminal_limit);
  }

 private:
  template <class Capacity>
  Capacity limited(std::int64_t value, std::int64_t limit) const {
    return static_cast<Capacity>(std::clamp(value, -limit, limit));
  }
  // Rounds away from zero, so that no capacity vanishes. NaN, which is never used, gives a limit.
  template <class Capacity>
  Capacity limited(double value, std::int64_t limit) const {
    const double size = std::abs(value) * scale, top = static_cast<double>(limit);
    const double bounded = size < top ? size : top;
    const auto whole = static_cast<std::int64_t>(bounded);
    const std::int64_t rounded = whole + (static_cast<double>(whole) < bounded);
    return static_cast<Capacity>(value < 0 ? -rounded : rounded);
  }
};

// Calls visit(Number{}) with the type that holds every capacity.
template <class Visit>
decltype(auto) with_number_type(const Rounding& rounding, Visit&& visit) {
  return rounding.is_float ? visit(double{}) : visit(std::int64_t{});
}

template <class Number>
Number read_number(const ArrayView& array, Point p) {
  return with_element_type(array,
                           [&]<class T>(T) { return static_cast<Number>(read<T>(array.at(p))); });
}

// The capacity of a cut. Integers are summed exactly, as high * 2**32 + low.
struct CutValue {
  double real = 0;
  std::uint64_t high = 0, low = 0;

  void add(double value) { real += value; }
  void add(std::int64_t value) { high += value >> 32, low += value & 0xffffffff; }
  void add(const CutValue& other) {
    real += other.real, low += other.low;
    high += other.high + (low >> 32), low &= 0xffffffff;
  }
};

// Adds up value_in(box) over a grid, in an order that does not depend on the threads.
template <class ValueIn>
CutValue sum_cut_value(Context& context, Grid grid, ValueIn&& value_in) {
  const Tiling tiling = light_bands(grid);
  std::vector<CutValue> parts(tiling.size());
  parallel_for(context, tiling.size(), [&](Index i) { parts[i] = value_in(tiling[i]); });
  CutValue total;
  for (const CutValue& part : parts) total.add(part);
  return total;
}

}  // namespace fastseg
