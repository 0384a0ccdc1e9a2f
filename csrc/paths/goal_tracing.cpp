// Backtracking from one goal.
#include <algorithm>
#include <cmath>
#include <stdexcept>

#include "paths/backtracking.hpp"
#include "paths/tight_walk.hpp"

namespace fastseg {
namespace {

// Walks from the goal against tight steps. On free ground all steps are tight, so where the walk
// grows wide it gives up the pixels from which a source is too many steps away.
template <class Model>
class GoalTracer {
 public:
  GoalTracer(Context& context, const Model& model, const double* distance, bool bottleneck,
             const PixelSet& sources, Index goal, std::uint8_t* directions)
      : context_(context),
        model_(model),
        distance_(distance),
        bottleneck_(bottleneck),
        sources_(sources),
        goal_(goal),
        directions_(directions) {}

  Route trace() {
    // A narrow walk finds some way, whose steps then bound a walk that misses none.
    Route route;
    for (Index slack = 8; (route = walk(slack, kAny)).pixels.empty(); slack *= 4)
      if (least_given_up_ == kAny) throw std::runtime_error("the costs changed during the search");
    const Index steps = std::ssize(route.pixels) - 1;
    return steps < least_given_up_ ? route : walk(kAny, steps);
  }

 private:
  using Entry = typename TightWalk<Model>::Entry;
  static constexpr Index kAny = Index{1} << 40, kWide = 48;

  Index fewest_steps(Point from) const {
    constexpr Point kLongest = neighbor_offset(Model::kNeighbors, Model::kNeighbors - 2);
    const auto [planes, rows, columns] = gap_between({from, from + Point{1, 1, 1}}, sources_.box);
    const Index stride =
        std::abs(kLongest.plane) + std::abs(kLongest.row) + std::abs(kLongest.column);
    return std::max(
        ceil_div(std::max({planes, rows, columns}), neighborhood_margin(Model::kNeighbors).row),
        ceil_div(planes + rows + columns, stride));
  }

  // Keeps the pixels that promise at most `slack` more steps than the best, and `most` in all.
  Route walk(Index slack, Index most) {
    const auto wanted = [&](Index to, Index from, double step) {
      // Under a bottleneck, any step that is no dearer will do.
      const double after = std::abs(distance_[bottleneck_ ? goal_ : to]);
      return (directions_[from] == kUnreached) &
             (extended(std::abs(distance_[from]), step, bottleneck_) <= after);
    };
    TightWalk walk(context_, model_, directions_);
    walk.start_at(goal_);
    directions_[goal_] = kRoot, marked_ = {goal_}, least_given_up_ = kAny;
    Index start = sources_.contains(model_.grid.point(goal_), goal_) ? goal_ : -1;
    for (Index steps = 1; start < 0; ++steps) {
      const std::vector<Entry>& level = walk.template advance<true>(wanted);
      if (level.empty()) break;
      double shortest = kInfinity;
      for (const auto& [point, index, length, direction] : level) {
        if (is_listing()) marked_.push_back(index);
        if (length < shortest && sources_.contains(point, index)) start = index, shortest = length;
      }
      if (std::ssize(level) < kWide) continue;
      const auto promise = [&](const Entry& entry) { return steps + fewest_steps(entry.point); };
      const Index bound =
          slack == kAny ? most : promise(std::ranges::min(level, {}, promise)) + slack;
      walk.drop([&](const Entry& entry) {
        if (promise(entry) > bound) least_given_up_ = std::min(least_given_up_, promise(entry));
        return promise(entry) > bound;
      });
    }
    const Route route = start < 0 ? Route{} : route_from(start);
    if (!is_listing()) std::fill_n(directions_, model_.grid.size(), kUnreached);
    for (const Index pixel : marked_) directions_[pixel] = kUnreached;
    return route;
  }

  // Beyond so many marks, wiping all is as quick.
  bool is_listing() const { return std::ssize(marked_) <= model_.grid.size() / 64; }

  Route route_from(Index start) const {
    Route route{follow_directions(model_.grid, Model::kNeighbors, directions_, start), 0};
    for (const Index pixel : std::span(route.pixels).first(route.pixels.size() - 1))
      route.cost =
          extended(route.cost, model_.unguarded_cost(pixel, directions_[pixel] - 1), bottleneck_);
    return route;
  }

  Context& context_;
  const Model& model_;
  const double* const distance_;
  const bool bottleneck_;
  const PixelSet& sources_;
  const Index goal_;
  std::uint8_t* const directions_;
  // Of the last walk.
  std::vector<Index> marked_;
  Index least_given_up_ = kAny;
};

}  // namespace

Route trace_to_goal(Context& context, const CostMap& map, const double* distance, bool bottleneck,
                    const PixelSet& sources, Index goal, std::uint8_t* directions) {
  Route route;
  with_step_model(map, [&](const auto& model) {
    route = GoalTracer(context, model, distance, bottleneck, sources, goal, directions).trace();
  });
  return route;
}

}  // namespace fastseg
