#include "paths/best_first.hpp"

#include <optional>

#include "paths/bucket_queue.hpp"
#include "paths/heuristic.hpp"
#include "paths/open_list.hpp"

namespace fastseg {
namespace {

constexpr double kMostBuckets = 64;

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

// A closed pixel's distance is negated, so it needs no flag, and no step improves it unless closed
// pixels are to be reopened. `Custom` turns on all that plain A* does without.
template <bool Custom, class Model, class Open>
Index search(Context& context, const Model model, Open&& open, const PixelSet& sources,
             const PixelSet& goals, const SearchRules rules,
             const std::optional<Heuristic>& heuristic, double* distance) {
  const Grid grid = model.grid;
  const bool bottleneck = Custom && rules.bottleneck;
  // Our own heuristic is consistent, so even weighted it keeps its bound without. And a pixel that
  // is closed under a bottleneck is already below the goal's.
  const bool reopens = Custom && rules.estimates && !rules.bottleneck;
  const bool is_guided = heuristic || rules.estimates;
  const PackedPoints points(grid);
  const auto point_of = [&](OpenEntry entry) {
    return points.unpack<is_volume_neighborhood(Model::kNeighbors)>(entry.node);
  };
  const auto is_closed = [&](OpenEntry entry) {
    return std::signbit(distance[grid.index(point_of(entry))]);
  };
  bool met_goal = false;
  const auto enlist = [&](Point p, Index i, double reached) {
    distance[i] = reached;
    double ahead = heuristic ? heuristic->at<Model::kNeighbors>(p) : 0;
    if (Custom && rules.estimates) ahead = rules.weight * rules.estimates[i];
    if (Custom) met_goal |= rules.stops_early && goals.contains(p, i);
    if (!Custom || ahead < kInfinity)
      open.push(extended(reached, ahead, bottleneck), points.pack(p));
  };
  for (const Index source : sources.pixels) enlist(grid.point(source), source, 0);

  Index expanded = 0;
  double last_key = Custom || !Open::kIsSorted ? kInfinity : rules.limit * (1 + 1e-9);
  for (Pacer pacer(context); const auto entry = open.pop(is_closed); pacer.advance(), ++expanded) {
    if (met_goal || std::bit_cast<double>(entry->key) > last_key) break;
    const Point p = point_of(*entry);
    const Index i = grid.index(p);
    const double here = distance[i];
    distance[i] = -here;
    if (goals.contains(p, i)) {
      if (is_guided || !Open::kIsSorted) break;
      last_key = here;  // Ties are still expanded: across free ground one may have fewer steps.
    }
    model.for_each_step(
        p, i,
        [&](int k, double step) {
          const double known = distance[i + model.offsets[k]];
          return extended(here, step, bottleneck) < (reopens ? std::abs(known) : known);
        },
        [&](int k, double step) {
          if (const double reached = extended(here, step, bottleneck); reached <= rules.limit)
            enlist(p + model.steps[k].offset, i + model.offsets[k], reached);
        });
  }
  return expanded;
}

}  // namespace

Index best_first(Context& context, const CostMap& map, const PixelSet& sources,
                 const PixelSet& goals, const SearchRules& rules, double* distance) {
  std::optional<Heuristic> heuristic;
  // On even ground many paths tie but for rounding. Leaning toward the goal by a hair, 1.5e-11 of
  // the path's cost at most, follows one of them and not all.
  if (!goals.pixels.empty() && rules.weight * map.least > 0 && !rules.estimates &&
      !rules.bottleneck)
    heuristic.emplace(map, goals.box, rules.weight * (1 + 0x1p-36));
  const bool is_custom =
      rules.bottleneck || rules.stops_early || rules.estimates || rules.weight > 1;
  Index expanded = 0;
  with_step_model(map, [&](const auto& model) {
    const auto [shortest, longest] = std::ranges::minmax(model.steps, {}, &Step::length);
    const double cheapest = map.least * shortest.length, dearest = map.greatest * longest.length;
    if (is_custom)
      expanded =
          search<true>(context, model, OpenList(), sources, goals, rules, heuristic, distance);
    else if (rules.may_use_buckets && cheapest > 1e-290 && dearest < kMostBuckets * cheapest)
      expanded = search<false>(context, model, BucketQueue(cheapest, dearest), sources, goals,
                               rules, {}, distance);
    else
      expanded =
          search<false>(context, model, OpenList(), sources, goals, rules, heuristic, distance);
  });
  if (goals.pixels.empty())
    for (Index i = 0; i < map.grid.size(); ++i) distance[i] = std::abs(distance[i]);
  return expanded;
}

}  // namespace fastseg
