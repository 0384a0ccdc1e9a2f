// Working on the tiles of a grid in parallel, where work on one touches the rim of its neighbours.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/thread_pool.hpp"

namespace fastseg {

// Tiles are coloured by the parity of their coordinates, and the colours take turns. Tiles that run
// together are never adjacent, so they need no locks, and the outcome is the same on any threads.
class TileRounds {
 public:
  struct Outcome {
    Index work = 0;
    bool changed = false, unfinished = false;
  };

  explicit TileRounds(const Tiling& tiling) : tiling_(tiling), listed_(tiling.size()) {}

  void enlist_all() {
    last_work_ = tiling_.grid.size();
    for_each_point(tiling_.tiles.box(), [&](Point tile) { enlist(tile); });
  }

  bool empty() const { return std::ranges::all_of(lists_, std::ranges::empty); }

  // Calls visit(box) -> Outcome for each listed tile. One that changed lists its neighbours.
  // Returns the sum of the work.
  template <class Visit>
  Index run_round(Context& context, Visit&& visit) {
    Index work = 0;
    for (std::vector<Index>& list : lists_) {
      if (list.empty()) continue;
      running_.swap(list);
      list.clear();
      std::ranges::sort(running_);  // Keeps each thread to its own part of the grid.
      outcomes_.resize(running_.size());
      // After a round with little to do, threads would cost more than they save.
      const Index count = std::ssize(running_), run = last_work_ < kLittleWork ? count : 1;
      parallel_for(context, count / run, [&](Index task) {
        for (Index i = task * run; i < (task + 1) * run; ++i)
          outcomes_[i] = visit(tiling_[running_[i]]);
      });
      for (std::size_t i = 0; i < running_.size(); ++i) {
        const Point tile = tiling_.tiles.point(running_[i]);
        listed_[running_[i]] = false;
        work += outcomes_[i].work;
        if (!outcomes_[i].changed) continue;
        for_each_point(tiling_.around(tile), [&](Point other) {
          if (other != tile || outcomes_[i].unfinished) enlist(other);
        });
      }
    }
    return last_work_ = work;
  }

 private:
  static constexpr Index kLittleWork = 200;

  void enlist(Point tile) {
    const Index index = tiling_.tiles.index(tile);
    if (listed_[index]) return;
    listed_[index] = true;
    lists_[tile.plane % 2 * 4 + tile.row % 2 * 2 + tile.column % 2].push_back(index);
  }

  const Tiling tiling_;
  std::vector<std::uint8_t> listed_;
  Index last_work_ = 0;
  std::array<std::vector<Index>, 8> lists_;
  std::vector<Index> running_;
  std::vector<Outcome> outcomes_;
};

}  // namespace fastseg
