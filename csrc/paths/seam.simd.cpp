#include "paths/seam.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "core/buffer.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// For each pixel of a plane, the best total within some reach, and where that lies.
struct Offers {
  explicit Offers(Index size) : totals(size), places(size) {}

  // Takes those of `from` that lie `offset` away and are better, in `count` pixels from `first` on.
  void take(const Offers& from, Index first, Index count, Index offset, const double* barriers) {
    double* __restrict total = &totals[first];
    std::int32_t* __restrict place = &places[first];
    const double *other = &from.totals[first + offset], *barrier = barriers + first;
    const std::int32_t* other_place = &from.places[first + offset];
    for (Index i = 0; i < count; ++i) {
      const bool is_better = other[i] + barrier[i] < total[i];
      const std::int32_t kept = place[i], offered = other_place[i];
      place[i] = is_better ? offered : kept;
      total[i] = is_better ? other[i] : total[i];
    }
  }

  std::vector<double> totals;
  std::vector<std::int32_t> places;
};

// Reads some planes at a time, since their pixels may share cache lines.
template <class Cost>
void load_planes(const ArrayView& costs, Index first, Index count, double* out) {
  const Grid grid = costs.grid;
  for (Index row = 0; row < grid.rows; ++row) {
    for (Index begin = 0; begin < grid.columns; begin += 16) {
      for (Index plane = 0; plane < count; ++plane) {
        const std::uint8_t* from = costs.at({first + plane, row, 0});
        double* __restrict to = out + grid.index({plane, row, 0});
        for (Index x = begin; x < std::min(begin + 16, grid.columns); ++x)
          to[x] = std::min(kInfinity, double{read<Cost>(from + x * costs.strides.column)});
      }
    }
  }
}

}  // namespace

void fill_path_array(Context& context, const ArrayView& costs, SeamRules rules, double* totals,
                     std::int32_t* previous) {
  const Grid grid = costs.grid;
  const Index size = grid.rows * grid.columns, batch = std::clamp<Index>(grid.planes / 16, 1, 16);
  const Buffer<double> loaded(batch * size);
  std::vector<double> barriers(size), walls_before(size);  // Infinite where there is one, else 0.
  Offers offers(size), near(size), other(0);
  Pacer pacer(context);
  const auto spread = [&](Offers& best, std::array<bool, 2> moves_across_rows) {
    for (const bool across_rows : moves_across_rows) {
      const Index offset = across_rows ? grid.columns : 1, line = across_rows ? size : grid.columns;
      for (Index step = 0; step < std::min(rules.max_step, line / offset - 1); ++step) {
        near = best, pacer.advance(size);
        for (Index first = 0; first < size; first += line) {
          best.take(near, first + offset, line - offset, -offset, barriers.data());
          best.take(near, first, line - offset, offset, barriers.data());
        }
      }
    }
  };
  for (Index plane = 0; plane < grid.planes; ++plane, totals += size, previous += size) {
    if (plane % batch == 0)
      (costs.item_size == 4 ? load_planes<float>
                            : load_planes<double>)(costs, plane,
                                                   std::min(batch, grid.planes - plane),
                                                   loaded.data());
    const double *cost = &loaded[plane % batch * size], *before = plane ? totals - size : totals;
    for (Index i = 0; i < size && !rules.cut_corners; ++i) {
      const double wall = cost[i] < kInfinity ? 0 : kInfinity;
      barriers[i] = wall + std::exchange(walls_before[i], wall);
    }
    for (Index i = 0; i < size; ++i) offers.totals[i] = before[i] + barriers[i];
    std::iota(offers.places.begin(), offers.places.end(), 0);

    // A way past walls may need its move along the rows first, or that along the columns.
    const bool has_two_orders = grid.rows > 1 && std::ranges::count(barriers, kInfinity) > 0;
    if (plane > 0 && has_two_orders) other = offers, spread(other, {true, false});
    if (plane > 0) spread(offers, {false, true});
    if (plane > 0 && has_two_orders) offers.take(other, 0, size, 0, barriers.data());
    for (Index i = 0; i < size; ++i) totals[i] = offers.totals[i] + cost[i];
    std::ranges::copy(offers.places, previous);
    pacer.advance(size);
  }
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(fill_path_array);
