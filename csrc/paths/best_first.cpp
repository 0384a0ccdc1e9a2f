#include "paths/best_first.hpp"

#include <optional>

#include "paths/heuristic.hpp"
#include "paths/open_list.hpp"

namespace fastseg {
namespace {

// A point in 64 bits, which spares the search its divisions. Linear, like Grid::index.
class PackedPoints {
 public:
  explicit PackedPoints(Grid grid)
      : row_shift_(std::bit_width<std::uint64_t>(grid.columns)),
        plane_shift_(row_shift_ + std::bit_width<std::uint64_t>(grid.rows)) {}

  std::uint64_t pack(Point p) const {
    return (p.plane << plane_shift_) + (p.row << row_shift_) + p.column;
  }
  template <bool Volume>
  Point unpack(Index bits) const {
    const Index in_plane = Volume ? bits & ((Index{1} << plane_shift_) - 1) : bits;
    return {Volume ? bits >> plane_shift_ : 0, in_plane >> row_shift_,
            bits & ((Index{1} << row_shift_) - 1)};
  }

 private:
  int row_shift_, plane_shift_;
};

// A closed pixel's distance is negated, so no step improves it and it needs no flag.
template <class Model>
void search(Context& context, const Model model, std::span<const Index> sources, Index goal,
            const std::optional<Heuristic>& heuristic, double* distance) {
  const Grid grid = model.grid;
  const PackedPoints points(grid);
  const auto point_of = [&](OpenEntry entry) {
    return points.unpack<is_volume_neighborhood(Model::kNeighbors)>(entry.node);
  };
  const auto is_closed = [&](OpenEntry entry) {
    return std::signbit(distance[grid.index(point_of(entry))]);
  };
  OpenList open;
  const auto enlist = [&](Point p, double reached) {
    open.push(heuristic ? reached + heuristic->at<Model::kNeighbors>(p) : reached, points.pack(p));
  };
  for (const Index source : sources) enlist(grid.point(source), 0);

  double last_key = kInfinity;
  for (Pacer pacer(context); const auto entry = open.pop(is_closed); pacer.advance()) {
    if (std::bit_cast<double>(entry->key) > last_key) return;
    const Point p = point_of(*entry);
    const Index i = grid.index(p);
    const double here = distance[i];
    distance[i] = -here;
    // Ties with the goal are still expanded: across free ground one may have fewer steps.
    if (i == goal) last_key = here;
    if (i == goal && heuristic) return;
    model.for_each_step(
        p, i, [&](int k, double step) { return here + step < distance[i + model.offsets[k]]; },
        [&](int k, double step) {
          distance[i + model.offsets[k]] = here + step;
          enlist(p + model.steps[k].offset, here + step);
        });
  }
}

}  // namespace

void best_first(Context& context, const CostMap& map, std::span<const Index> sources, Index goal,
                bool use_heuristic, double* distance) {
  std::optional<Heuristic> heuristic;
  if (use_heuristic && goal != kNoGoal && map.least > 0)
    heuristic.emplace(map, map.grid.point(goal));
  with_step_model(
      map, [&](const auto& model) { search(context, model, sources, goal, heuristic, distance); });
  if (goal == kNoGoal)
    for (Index i = 0; i < map.grid.size(); ++i) distance[i] = std::abs(distance[i]);
}

}  // namespace fastseg
