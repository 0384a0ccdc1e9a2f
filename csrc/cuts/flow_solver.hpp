// A residual network that keeps its flow from one solution to the next.
#pragma once

#include <cstdint>

#include "core/context.hpp"
#include "cuts/capacities.hpp"

namespace fastseg {

// After an exception, a solver may only be destroyed.
class FlowSolver {
 public:
  virtual ~FlowSolver() = default;

  // Writes 1 for each node in the smallest minimum cut's source side, and 0 for the others.
  virtual void solve(Context& context, std::uint8_t* source_side) = 0;

  // `before` and `after` are rows of source capacity less sink capacity, one for each of `nodes`.
  void change_terminals(const Index* nodes, const ArrayView& before, const ArrayView& after,
                        const Rounding& rounding) {
    with_number_type(rounding, [&]<class Number>(Number zero) {
      for (Index i = 0; i < before.grid.columns; ++i) {
        const auto rounded = [&](const ArrayView& net) {
          return rounding.terminal<std::int64_t>(read_number<Number>(net, {0, 0, i}), zero);
        };
        if (const auto change = rounded(after) - rounded(before)) add_excess(nodes[i], change);
      }
    });
  }

 private:
  virtual void add_excess(Index node, std::int64_t amount) = 0;
};

}  // namespace fastseg
