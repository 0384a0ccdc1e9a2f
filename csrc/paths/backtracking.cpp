#include "paths/backtracking.hpp"

#include <algorithm>
#include <cmath>

#include "paths/best_first.hpp"

namespace fastseg {
namespace {

// A breadth-first walk over tight steps: of the cheapest paths it takes one with the fewest steps,
// and of those the shortest.
template <class Model>
class TreeGrower {
 public:
  TreeGrower(Context& context, const Model& model, const double* distance, std::uint8_t* directions,
             std::int32_t* labels)
      : model_(model),
        distance_(distance),
        directions_(directions),
        labels_(labels),
        pacer_(context) {}

  // Outward from a source, or inward from a goal until the walk meets `stop`.
  template <bool Outward>
  void grow(Index root, std::int32_t label, Index stop) {
    if (directions_[root] != kUnreached) return;
    directions_[root] = kRoot;
    for (next_ = {{model_.grid.point(root), root, 0}}; !next_.empty();) {
      level_.swap(next_);
      next_.clear();
      for (const Entry& entry : level_)
        directions_[entry.index] &= ~kPending, labels_[entry.index] = label;
      if (!Outward && directions_[stop] != kUnreached) return;
      for (const Entry& entry : level_) extend<Outward>(entry);
    }
  }

 private:
  struct Entry {
    Point point;
    Index index;
    double length;
  };
  // Marks the pixels of the next level, whose labels meanwhile hold their places in it.
  static constexpr std::uint8_t kPending = 128;

  template <bool Outward>
  void extend(const Entry& from) {
    pacer_.advance();
    const double here = std::abs(distance_[from.index]);
    const auto is_tight = [&](int k, double step) {
      const double there = std::abs(distance_[from.index + model_.offsets[k]]);
      return Outward ? (here + step <= there) & (step < kInfinity) : there + step <= here;
    };
    model_.for_each_step(from.point, from.index, is_tight, [&](int k, double) {
      const Step& step = model_.steps[k];
      const Entry to{from.point + step.offset, from.index + model_.offsets[k],
                     from.length + step.length};
      std::uint8_t& direction = directions_[to.index];
      if (direction == kUnreached) {
        labels_[to.index] = static_cast<std::int32_t>(next_.size());
        next_.push_back(to);
      } else if (direction & kPending && to.length < next_[labels_[to.index]].length) {
        next_[labels_[to.index]] = to;
      } else {
        return;
      }
      direction = static_cast<std::uint8_t>(kPending | (opposite(k) + 1));
    });
  }

  const Model& model_;
  const double* distance_;
  std::uint8_t* directions_;
  std::int32_t* labels_;
  Pacer pacer_;
  std::vector<Entry> level_, next_;
};

}  // namespace

void trace_field(Context& context, const CostMap& map, const double* distance,
                 std::span<const Index> sources, std::uint8_t* directions, std::int32_t* nearest) {
  if (sources.size() == 1 && trace_downhill(context, map, distance, directions, nearest)) {
    directions[sources[0]] = kRoot;
    return;
  }
  std::fill_n(directions, map.grid.size(), kUnreached);
  std::fill_n(nearest, map.grid.size(), -1);
  with_step_model(map, [&](const auto& model) {
    TreeGrower grower(context, model, distance, directions, nearest);
    // Each source takes all that it can, so ties go to the first.
    for (std::int32_t label = 0; const Index source : sources)
      grower.template grow<true>(source, label++, kNoGoal);
  });
}

void trace_to_goal(Context& context, const CostMap& map, const double* distance, Index start,
                   Index goal, std::uint8_t* directions, std::int32_t* scratch) {
  with_step_model(map, [&](const auto& model) {
    TreeGrower(context, model, distance, directions, scratch).template grow<false>(goal, 0, start);
  });
}

std::vector<Index> follow_directions(Grid grid, int neighbors, const std::uint8_t* directions,
                                     Index first) {
  std::vector<Index> path{first};
  for (int code; (code = directions[path.back()]) != kRoot;)
    path.push_back(path.back() + grid.index(neighbor_offset(neighbors, code - 1)));
  return path;
}

}  // namespace fastseg
