#include "cuts/grid_capacities.hpp"

#include <algorithm>
#include <utility>

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Writes convert(value as Number) for `count` values along a row.
template <class Number, class Out, class Convert>
void read_run(const ArrayView& array, Point start, Index count, Out* __restrict out,
              Convert convert) {
  const std::uint8_t* from = array.at(start);
  with_element_type(array, [&]<class T>(T) {
    if constexpr (std::is_integral_v<T> || std::is_floating_point_v<Number>) {
      with_constant<sizeof(T)>(array.strides.column, [=](auto step) {
        for (Index i = 0; i < count; ++i)
          out[i] = convert(static_cast<Number>(read<T>(from + i * step)));
      });
    }
  });
}

template <class T>
void clear_masked(const ArrayView& mask, Point start, Index count, T* __restrict values) {
  if (!mask) return;
  const std::uint8_t* valid = mask.at(start);
  with_constant<1>(mask.strides.column, [=](auto step) {
    for (Index i = 0; i < count; ++i) values[i] = valid[i * step] ? values[i] : 0;
  });
}

// Calls visit(start, count, source, sink) for short runs that cover the box.
template <class Number>
void for_each_terminal_run(const GridCapacities& problem, Box box, auto&& visit) {
  constexpr Index kRun = 512;
  Number source[kRun], sink[kRun];
  for_each_row(box, [&](Point start) {
    for (; start.column < box.end.column; start.column += kRun) {
      const Index count = std::min(kRun, box.end.column - start.column);
      for (const auto& [array, out] : {std::pair{&problem.source, source}, {&problem.sink, sink}}) {
        read_run<Number>(*array, start, count, out, [](Number value) { return value; });
        clear_masked(problem.mask, start, count, out);
      }
      visit(start, count, source, sink);
    }
  });
}

// The arcs in one direction: the pixels of a box that have one, and where its capacity stands.
struct Direction {
  Point offset, entry;
  const ArrayView& array;
  Box tails;

  Direction(const GridCapacities& problem, int k, Box box)
      : offset(neighbor_offset(problem.neighbors, k)),
        entry(problem.symmetric && !problem.arcs[k] ? offset : Point{}),
        array(problem.arcs[entry == Point{} ? k : opposite(k)]),
        tails(array ? box & problem.source.grid.box().shifted(-offset) : Box{}) {}
};

template <class Number, class Capacity>
void fill_box(const GridCapacities& problem, Box box, FlowGrid<Capacity>& network) {
  const Rounding rounding = problem.rounding;
  for_each_terminal_run<Number>(
      problem, box, [&](Point start, Index count, auto source, auto sink) {
        Capacity* __restrict excess = network.excess + network.node(start);
        for (Index i = 0; i < count; ++i)
          excess[i] = rounding.terminal<Capacity>(source[i], sink[i]);
      });
  for (int k = 0; k < network.arcs; ++k) {
    const Direction arcs(problem, k, box);
    for_each_row(box, [&](Point start) {
      const Point first{start.plane, start.row, arcs.tails.begin.column};
      Capacity *row = network.residual[k] + network.node(start), *end = row + box.extent().column;
      if (!arcs.tails.contains(first)) return std::fill(row, end, 0);
      const Index count = arcs.tails.extent().column;
      Capacity* out = std::fill_n(row, first.column - start.column, 0);
      read_run<Number>(arcs.array, first + arcs.entry, count, out,
                       [=](Number value) { return rounding.arc<Capacity>(value); });
      clear_masked(problem.mask, first, count, out);
      clear_masked(problem.mask, first + arcs.offset, count, out);
      std::fill(out + count, end, 0);
    });
  }
}

template <class Number>
CutValue cut_value_in(const GridCapacities& problem, Box box, const std::uint8_t* source_side) {
  const Grid grid = problem.source.grid;
  CutValue total;
  for_each_terminal_run<Number>(problem, box,
                                [&](Point start, Index count, auto source, auto sink) {
                                  const std::uint8_t* side = source_side + grid.index(start);
                                  CutValue run;
                                  for (Index i = 0; i < count; ++i) {
                                    const Number to_sink = sink[i], from_source = source[i];
                                    run.add(side[i] ? to_sink : from_source);
                                  }
                                  total.add(run);
                                });
  for (int k = 0; k < problem.neighbors; ++k) {
    const Direction arcs(problem, k, box);
    const auto add_arc = [&](Point p) {
      if (problem.mask && !*problem.mask.at(p + arcs.offset)) return;
      total.add(read_number<Number>(arcs.array, p + arcs.entry));
    };
    for_each_row(arcs.tails, [&](Point start) {
      const auto* tail = reinterpret_cast<const std::int8_t*>(source_side + grid.index(start));
      const std::int8_t* head = tail + grid.index(arcs.offset);
      constexpr Index kBytes = kLanesOf<std::int8_t>;
      const Index count = arcs.tails.extent().column;
      // A vector may run on into the next row, but not out of the array.
      const Index room = grid.size() - grid.index(start) - std::max<Index>(head - tail, 0);
      Index i = 0;
      for (; i < count && i + kBytes <= room; i += kBytes)
        for (auto cut = less_bits(load(head + i), load(tail + i)); cut; cut &= cut - 1)
          if (const Index x = i + std::countr_zero(cut); x < count) add_arc(start + Point{0, 0, x});
      for (; i < count; ++i)
        if (head[i] < tail[i]) add_arc(start + Point{0, 0, i});
    });
  }
  return total;
}

}  // namespace

template <class Capacity>
void fill_flow_grid(Context& context, const GridCapacities& problem, FlowGrid<Capacity>& network) {
  parallel_for(context, light_bands(network.grid), [&](Box box) {
    with_number_type(problem.rounding,
                     [&]<class Number>(Number) { fill_box<Number>(problem, box, network); });
  });
}

template void fill_flow_grid(Context&, const GridCapacities&, FlowGrid<std::int32_t>&);
template void fill_flow_grid(Context&, const GridCapacities&, FlowGrid<std::int64_t>&);

CutValue grid_cut_value(Context& context, const GridCapacities& problem,
                        const std::uint8_t* source_side) {
  return sum_cut_value(context, problem.source.grid, [&](Box box) {
    return with_number_type(problem.rounding, [&]<class Number>(Number) {
      return cut_value_in<Number>(problem, box, source_side);
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(fill_flow_grid<std::int32_t>);
FASTSEG_PROVIDE(fill_flow_grid<std::int64_t>);
FASTSEG_PROVIDE(grid_cut_value);
