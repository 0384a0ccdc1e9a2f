// Searches over one map, which share an array of distances.
#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "paths/backtracking.hpp"
#include "paths/best_first.hpp"
#include "paths/fstar.hpp"
#include "paths/turning.hpp"

namespace fastseg {

enum class PathMethod { sweeps, heap };

// Writes the least cost of reaching each pixel. Returns the expansions or passes.
Index find_distances(Context& context, const CostMap& map, PathMethod method,
                     const SearchRules& rules, std::span<const Index> sources, double* distance);

// Lowers the distances that are given, by paths from the `starts` at theirs.
void spread_distances(Context& context, const CostMap& map, double limit,
                      std::span<const Index> starts, double* distance);

// After the first, a search takes time by what it and the one before explore. F* from the same
// sources as before goes on where it stopped.
class Router {
 public:
  // `directions` has a zero for each pixel.
  Router(const CostMap& map, std::uint8_t* directions)
      : map_(map), distance_(map.grid.size()), directions_(directions) {}

  // Makes the next search quick to start.
  void prepare(Context& context);

  Route find(Context& context, PathMethod method, const SearchRules& rules,
             std::span<const Index> sources, std::span<const Index> goals);

  Route find_with_turns(Context& context, Turning turning, const SearchRules& rules,
                        std::span<const Index> sources, std::span<const Index> waypoints,
                        std::span<const Index> goals);

 private:
  enum class State { unset, explored, resumable, interrupted };

  const CostMap map_;
  const Buffer<double> distance_;
  std::uint8_t* const directions_;
  // Of the last search.
  State state_ = State::unset;
  std::vector<Index> sources_;
  double limit_ = kInfinity;
  std::vector<TileRequest> pending_;
};

}  // namespace fastseg
