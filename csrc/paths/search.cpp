#include "paths/search.hpp"

#include <algorithm>

#include "core/thread_pool.hpp"

namespace fastseg {
namespace {

void wipe_all(Context& context, Grid grid, double* distance) {
  parallel_runs(context, grid.size(), [&](Index begin, Index end) {
    std::fill(distance + begin, distance + end, kInfinity);
  });
}

// What a search has reached hangs together, so its tiles can be found from the sources'. Returns
// false, with the work half done, once it would be quicker to wipe all.
bool wipe_explored(Grid grid, std::span<const Index> sources, double* distance) {
  const Tiling tiling{grid, grid.planes > 1 ? Point{8, 8, 32} : Point{1, 32, 64}};
  std::vector<bool> is_listed(tiling.size());
  std::vector<Point> listed;
  const auto list = [&](Point tile) {
    if (!is_listed[tiling.tiles.index(tile)]) listed.push_back(tile);
    is_listed[tiling.tiles.index(tile)] = true;
  };
  for (const Index source : sources) list(tiling.tile_of(grid.point(source)));
  for (Index done = 0; done < std::ssize(listed); ++done) {
    if (done > std::min<Index>(tiling.size() / 4 + 16, 20'000)) return false;
    const Box box = tiling[tiling.tiles.index(listed[done])];
    bool was_reached = false;
    for_each_row(box, [&](Point start) {
      const std::span row(distance + grid.index(start), box.extent().column);
      was_reached = was_reached || std::ranges::any_of(row, [](double d) { return d < kInfinity; });
      if (was_reached) std::ranges::fill(row, kInfinity);
    });
    if (was_reached) for_each_point(tiling.around(listed[done]), list);
  }
  return true;
}

Index search(Context& context, const CostMap& map, PathMethod method, const SearchRules& rules,
             const PixelSet& sources, const PixelSet& goals, std::vector<TileRequest>& pending,
             double* distance) {
  if (method == PathMethod::heap) return best_first(context, map, sources, goals, rules, distance);
  for (const Index source : sources.pixels) distance[source] = 0;
  return fstar(context, map, sources, goals, rules.limit, pending, distance);
}

}  // namespace

Index find_distances(Context& context, const CostMap& map, PathMethod method,
                     const SearchRules& rules, std::span<const Index> sources, double* distance) {
  wipe_all(context, map.grid, distance);
  std::vector<TileRequest> pending;
  return search(context, map, method, rules, {map.grid, sources}, {map.grid, {}}, pending,
                distance);
}

void spread_distances(Context& context, const CostMap& map, double limit,
                      std::span<const Index> starts, double* distance) {
  std::vector<TileRequest> pending;
  fstar(context, map, {map.grid, starts}, {map.grid, {}}, limit, pending, distance);
}

void Router::prepare(Context& context) {
  const State before = std::exchange(state_, State::interrupted);
  if (before == State::interrupted) std::fill_n(directions_, map_.grid.size(), kUnreached);
  if (before == State::unset || before == State::interrupted ||
      !wipe_explored(map_.grid, sources_, distance_.data()))
    wipe_all(context, map_.grid, distance_.data());
  sources_.clear(), pending_.clear();
  state_ = State::explored;
}

Route Router::find(Context& context, PathMethod method, const SearchRules& rules,
                   std::span<const Index> sources, std::span<const Index> goals) {
  const PixelSet starts(map_.grid, sources), none(map_.grid, {});
  const bool resumes = state_ == State::resumable && method == PathMethod::sweeps &&
                       starts.pixels == sources_ && rules.limit == limit_;
  if (!resumes) prepare(context);
  state_ = State::interrupted, sources_ = starts.pixels, limit_ = rules.limit;

  double* distance = distance_.data();
  const Index effort = search(context, map_, method, rules, resumes ? none : starts,
                              {map_.grid, goals}, pending_, distance);
  const Index goal = std::ranges::min(goals, {}, [&](Index i) { return std::abs(distance[i]); });
  Route route;
  if (distance[goal] < kInfinity)
    route = trace_to_goal(context, map_, distance, rules.bottleneck, starts, goal, directions_);
  route.effort = effort;
  state_ = method == PathMethod::sweeps ? State::resumable : State::explored;
  return route;
}

Route Router::find_with_turns(Context& context, Turning turning, const SearchRules& rules,
                              std::span<const Index> sources, std::span<const Index> waypoints,
                              std::span<const Index> goals) {
  prepare(context);
  const PixelSet starts(map_.grid, sources);
  state_ = State::interrupted, sources_ = starts.pixels;
  const Route route = search_with_turns(context, map_, starts, waypoints, {map_.grid, goals},
                                        turning, rules, distance_.data());
  state_ = State::explored;
  return route;
}

}  // namespace fastseg
