#include "metrics/boundary_benchmark.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <numeric>
#include <vector>

#include "core/thread_pool.hpp"
#include "metrics/assignment.hpp"
#include "metrics/thinning.hpp"

namespace fastseg {
namespace {

// Distances are whole numbers, in this many steps to the reach. A pixel without a partner costs a
// hundred reaches, so that the number of pairs comes first.
constexpr double kSteps = 1 << 12;
constexpr auto kUnmatchedCost = std::int64_t(200 * kSteps);

// The thinned pixels at or above a level, numbered in reading order.
class Boundary {
 public:
  Boundary(Context& context, Grid grid, const std::uint16_t* levels, std::uint16_t cut)
      : grid_(grid), before_(grid.size() + 1) {
    BitImage bits(grid.rows, grid.columns);
    for_each_point(grid.box(), [&](Point p) {
      bits.words[bits.word_of(p.row, p.column)] |= std::uint64_t{levels[grid.index(p)] >= cut}
                                                   << p.column % 64;
    });
    thin(context, bits);
    for (Index row = 0; row < grid.rows; ++row)
      for (Index first = 0; first < grid.columns; first += 64)
        for (auto word = bits.words[bits.word_of(row, first)]; word; word &= word - 1)
          ++before_[row * grid.columns + columns_.emplace_back(first + std::countr_zero(word)) + 1];
    std::partial_sum(before_.begin(), before_.end(), before_.begin());
  }

  Index size() const { return std::ssize(columns_); }

  // A row for each of `pixels` that has some of ours within reach.
  OfferTable offers_to(const std::vector<Point>& pixels, double reach) const {
    OfferTable table;
    std::vector<Index> widths;  // Of half of the disc, at each distance in rows.
    for (Index down = 0; down <= std::min<double>(reach, grid_.rows); ++down)
      widths.push_back(Index(std::sqrt(reach * reach - down * down)));
    const auto per_pixel = float(kSteps / std::max(reach, 1.));
    for (const Point p : pixels) {
      const Index last = std::min(p.row + std::ssize(widths), grid_.rows);
      for (Index row = std::max<Index>(p.row - std::ssize(widths) + 1, 0); row < last; ++row) {
        const Index down = std::abs(row - p.row), width = widths[down];
        const std::int32_t* before = &before_[row * grid_.columns];
        const std::int32_t end = before[std::min(p.column + width + 1, grid_.columns)];
        for (std::int32_t i = before[std::max<Index>(p.column - width, 0)]; i < end; ++i) {
          const Index across = columns_[i] - p.column;
          table.offers.push_back(
              {i,
               std::int32_t(std::sqrt(float(down * down + across * across)) * per_pixel + 0.5f)});
        }
      }
      if (std::ssize(table.offers) > table.ends.back())
        table.ends.push_back(std::ssize(table.offers));
    }
    return table;
  }

 private:
  const Grid grid_;
  std::vector<std::int32_t> before_;   // For each pixel of the image, how many of ours precede it.
  std::vector<std::int32_t> columns_;  // Of each of ours.
};

}  // namespace

void match_boundaries(Context& context, Grid grid, const std::uint16_t* levels,
                      const std::uint8_t* truths, Index people, double reach,
                      const std::uint16_t* cuts, Index cut_count, MatchCounts* counts) {
  std::vector<std::vector<Point>> drawn(people);
  for (Index person = 0; person < people; ++person, truths += grid.size())
    for_each_point(grid.box(), [&](Point p) {
      if (truths[grid.index(p)]) drawn[person].push_back(p);
    });
  parallel_for(context, cut_count, [&](Index i) {
    const Boundary boundary(context, grid, levels, cuts[i]);
    std::vector<bool> is_precise(boundary.size());
    Index recalled = 0;
    for (const std::vector<Point>& pixels : drawn) {
      const auto partners =
          assign(context, boundary.offers_to(pixels, reach), boundary.size(), kUnmatchedCost);
      for (Index own = 0; own < boundary.size(); ++own)
        if (partners[own] >= 0) is_precise[own] = true, ++recalled;
    }
    counts[i] = {recalled, std::ranges::count(is_precise, true), boundary.size()};
  });
}

}  // namespace fastseg
