// Hands tiles to threads, most promising first, and never two that are adjacent.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <deque>
#include <functional>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "core/context.hpp"
#include "paths/fstar.hpp"

namespace fastseg {

// A fixed number of visits is under way, and their outcomes count in the order of their starts. So
// the same visits are made whatever the threads.
class TileQueue {
 public:
  struct Visit {
    Index tile;
    bool is_first;
    // The outcome.
    std::vector<TileRequest> requests = {};
    double goal_distance = kInfinity;
    std::int32_t passes = 0;
    bool is_done = false;
  };

  // ahead(tile) bounds the cost from there to a goal. Tiles that promise more than `limit` wait.
  TileQueue(const Tiling& tiling, const std::vector<TileRequest>& requests,
            std::function<double(Index)> ahead, double limit)
      : tiling_(tiling),
        ahead_(std::move(ahead)),
        depth_(std::clamp(Index(std::sqrt(tiling.size()) / 8), Index{3}, Index{64})),
        tiles_(tiling.size()),
        limit_(limit) {
    for (const TileRequest& request : requests) add(request);
  }

  Index useful_threads() const { return std::clamp<Index>(tiling_.size() / 16, 1, depth_); }

  // Takes back a finished visit, if any, and waits for another. Returns null once all is done.
  Visit* exchange(Context& context, Visit* finished) {
    for (;;) {
      unsigned seen;
      {
        const Lock lock(locked_);
        if (finished) std::exchange(finished, nullptr)->is_done = true, ++changes_;
        advance();
        if (taken_ < std::ssize(visits_)) return &visits_[taken_++];
        if (visits_.empty()) return nullptr;
        seen = changes_;
      }
      for (; changes_ == seen; std::this_thread::yield()) context.checkpoint();
    }
  }

  std::vector<TileRequest> pending() const {
    std::vector<TileRequest> requests;
    for (const auto& [promise, tile] : waiting_) requests.push_back({tile, tiles_[tile].distance});
    return requests;
  }
  Index most_passes() const { return most_passes_; }

 private:
  struct State {
    double distance = kInfinity;  // Of its request, while it waits.
    std::int32_t passes = 0, visits_nearby = 0;
  };

  // Held for so short a time that sleeping would not pay.
  struct Lock {
    std::atomic_flag& flag;
    explicit Lock(std::atomic_flag& locked) : flag(locked) {
      while (flag.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    }
    ~Lock() { flag.clear(std::memory_order_release); }
  };

  void add(TileRequest request) {
    double& known = tiles_[request.tile].distance;
    if (request.distance >= known) return;
    const double ahead = ahead_(request.tile);
    // Rounding must not put off a tile that lies on a cheapest path.
    const auto promise = [&] { return ahead > 0 ? (known + ahead) * (1 - 1e-9) : known; };
    if (known < kInfinity) waiting_.erase({promise(), request.tile});
    known = request.distance;
    waiting_.emplace(promise(), request.tile);
  }

  void count_nearby(Index tile, int change) {
    for_each_point(tiling_.around(tiling_.tiles.point(tile)),
                   [&](Point p) { tiles_[tiling_.tiles.index(p)].visits_nearby += change; });
  }

  void start_visits() {
    for (auto entry = waiting_.begin();
         std::ssize(visits_) < depth_ && entry != waiting_.end() && entry->first <= limit_;) {
      const Index tile = entry->second;
      if (tiles_[tile].visits_nearby > 0) {
        ++entry;
        continue;
      }
      entry = waiting_.erase(entry);
      tiles_[tile].distance = kInfinity;
      count_nearby(tile, 1);
      visits_.push_back({tile, tiles_[tile].passes == 0});
    }
  }

  void advance() {
    for (start_visits(); !visits_.empty() && visits_.front().is_done; start_visits()) {
      const Visit& visit = visits_.front();
      count_nearby(visit.tile, -1);
      for (const TileRequest& request : visit.requests) add(request);
      limit_ = std::min(limit_, visit.goal_distance);
      most_passes_ = std::max(most_passes_, tiles_[visit.tile].passes += visit.passes);
      visits_.pop_front(), --taken_;
    }
  }

  const Tiling tiling_;
  const std::function<double(Index)> ahead_;
  const Index depth_;  // The most visits under way. More would go to tiles that are not yet due.
  std::vector<State> tiles_;
  std::set<std::pair<double, Index>> waiting_;
  std::deque<Visit> visits_;
  Index taken_ = 0;  // The first so many of those have been handed out.
  double limit_;
  std::int32_t most_passes_ = 0;
  std::atomic_flag locked_;
  std::atomic<unsigned> changes_ = 0;
};

}  // namespace fastseg
