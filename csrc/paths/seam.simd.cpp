#include "paths/seam.hpp"

#include <algorithm>
#include <array>
#include <numeric>
#include <vector>

#include "core/thread_pool.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// For each pixel of a plane, the best total within some reach, and where that lies.
struct Offers {
  explicit Offers(Index size) : totals(size), places(size) {}

  // In `count` pixels from `first` on, becomes the best of `own` and of those of `beside` that lie
  // at the two offsets. Of equal ones, the earlier in that order.
  void choose(const Offers& own, const Offers& beside, Index first, Index count,
              std::array<Index, 2> offsets, const double* barriers) {
    double* __restrict total = &totals[first];
    std::int32_t* __restrict place = &places[first];
    const double *own_total = &own.totals[first], *other_total = &beside.totals[first];
    const std::int32_t *own_place = &own.places[first], *other_place = &beside.places[first];
    for (Index i = 0; i < count; ++i) {
      double least = own_total[i];
      std::int32_t where = own_place[i];
      for (const Index offset : offsets) {
        const double offer = other_total[i + offset] + barriers[first + i];
        const std::int32_t there = other_place[i + offset];
        where = offer < least ? there : where;
        least = offer < least ? offer : least;
      }
      total[i] = least, place[i] = where;
    }
  }

  std::vector<double> totals;
  std::vector<std::int32_t> places;
};

// Takes several planes at a time, since their pixels may share cache lines. It also touches
// `previous`, so that the threads share the cost of fresh pages.
template <class Cost>
void load_costs(Context& context, const ArrayView& costs, double* out, std::int32_t* previous) {
  constexpr Index kSide = 16, kPage = 1024;
  const Grid grid = costs.grid;
  const Index rows = std::max<Index>(1, 4096 / grid.columns), step = costs.strides.column;
  const Index planes = round_up(ceil_div(1 << 17, grid.rows * grid.columns), 4 * kSide);
  parallel_for(context, Tiling{grid, {planes, rows, 1 << 16}}, [&](Box box) {
    for (Point p = box.begin; p.row < box.end.row; ++p.row) {
      for (p.column = box.begin.column; p.column < box.end.column; p.column += kSide) {
        const Index count = std::min(kSide, box.end.column - p.column);
        for (p.plane = box.begin.plane; p.plane < box.end.plane; ++p.plane) {
          const std::uint8_t* from = costs.at(p);
          double* __restrict to = out + grid.index(p);
          __builtin_prefetch(from + (kSide + p.plane % kSide) * step);
          for (Index x = 0; x < count; ++x)
            to[x] = std::min(kInfinity, double{read<Cost>(from + x * step)});
        }
      }
    }
    for_each_row(box, [&](Point p) {
      for (; p.column < box.end.column; p.column += kPage) previous[grid.index(p)] = 0;
    });
  });
}

}  // namespace

void fill_path_array(Context& context, const ArrayView& costs, SeamRules rules, double* totals,
                     std::int32_t* previous) {
  const Grid grid = costs.grid;
  const Index size = grid.rows * grid.columns;
  const std::vector<double> starts(totals, totals + size);
  (costs.item_size == 4 ? load_costs<float> : load_costs<double>)(context, costs, totals, previous);

  std::vector<double> barriers(size), walls_before(size);  // Infinite where there is one, else 0.
  Offers offers(size), spare(size), other(0);
  Pacer pacer(context);
  const auto spread = [&](Offers& best, std::array<bool, 2> moves_across_rows) {
    for (const bool across_rows : moves_across_rows) {
      const Index offset = across_rows ? grid.columns : 1, line = across_rows ? size : grid.columns;
      for (Index step = 0; step < std::min(rules.max_step, line / offset - 1); ++step) {
        for (Index first = 0; first < size; first += line) {
          const auto choose = [&](Index begin, Index count, Index back, Index forth) {
            spare.choose(best, best, first + begin, count, {back, forth}, barriers.data());
          };
          choose(0, offset, 0, offset);
          choose(offset, line - 2 * offset, -offset, offset);
          choose(line - offset, offset, -offset, 0);
        }
        std::swap(best, spare), pacer.advance(size);
      }
    }
  };
  for (Index plane = 0; plane < grid.planes; ++plane, totals += size, previous += size) {
    const double* before = plane ? totals - size : starts.data();
    for (Index i = 0; i < size && !rules.cut_corners; ++i) {
      const double wall = totals[i] < kInfinity ? 0 : kInfinity;
      barriers[i] = wall + std::exchange(walls_before[i], wall);
    }
    for (Index i = 0; i < size; ++i) offers.totals[i] = before[i] + barriers[i];
    std::iota(offers.places.begin(), offers.places.end(), 0);

    // A way past walls may need its move along the rows first, or that along the columns.
    const bool has_two_orders =
        plane > 0 && grid.rows > 1 && std::ranges::count(barriers, kInfinity) > 0;
    if (has_two_orders) other = offers, spread(other, {true, false});
    if (plane > 0) spread(offers, {false, true});
    if (has_two_orders) {
      spare.choose(offers, other, 0, size, {0, 0}, barriers.data());
      std::swap(offers, spare);
    }
    for (Index i = 0; i < size; ++i) totals[i] += offers.totals[i];
    std::ranges::copy(offers.places, previous);
    pacer.advance(size);
  }
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(fill_path_array);
