// Hands tiles to threads, cheapest first, and never two that are adjacent.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <set>
#include <thread>
#include <utility>
#include <vector>

#include "core/context.hpp"

namespace fastseg {

class TileQueue {
 public:
  struct Request {
    Point tile;
    double key;
  };

  explicit TileQueue(const Tiling& tiling) : tiling_(tiling), keys_(tiling.size(), kInfinity) {}

  // Takes no lock: once the threads run, requests go through release().
  void add(Request request) {
    const Index index = tiling_.tiles.index(request.tile);
    if (request.key >= keys_[index]) return;
    waiting_.erase({keys_[index], index});
    waiting_.emplace(keys_[index] = request.key, index);
  }

  // Waits for a tile. Returns none once no thread has one and all that wait are above the limit.
  std::optional<Point> take(Context& context) {
    for (;;) {
      unsigned seen;
      {
        const Lock lock(locked_);
        if (const auto tile = take_free()) return tile;
        if (busy_.empty()) return std::nullopt;
        seen = changes_;
      }
      for (; changes_ == seen; std::this_thread::yield()) context.checkpoint();
    }
  }

  // Gives a tile back, with those that need a visit because of it. Keys above `limit` are moot.
  void release(Point tile, const std::vector<Request>& requests, double limit) {
    const Lock lock(locked_);
    std::erase(busy_, tile);
    for (const Request& request : requests) add(request);
    limit_ = std::min(limit_, limit);
    ++changes_;
  }

 private:
  // Held for so short a time that sleeping would not pay.
  struct Lock {
    std::atomic_flag& flag;
    explicit Lock(std::atomic_flag& locked) : flag(locked) {
      while (flag.test_and_set(std::memory_order_acquire)) std::this_thread::yield();
    }
    ~Lock() { flag.clear(std::memory_order_release); }
  };

  std::optional<Point> take_free() {
    for (auto entry = waiting_.begin(); entry != waiting_.end() && entry->first <= limit_;
         ++entry) {
      const Point tile = tiling_.tiles.point(entry->second);
      const Box around = tiling_.around(tile);
      if (std::ranges::any_of(busy_, [&](Point other) { return around.contains(other); })) continue;
      keys_[entry->second] = kInfinity;
      waiting_.erase(entry);
      busy_.push_back(tile);
      return tile;
    }
    return std::nullopt;
  }

  const Tiling tiling_;
  std::vector<double> keys_;  // Infinite for a tile that is not waiting.
  std::set<std::pair<double, Index>> waiting_;
  std::vector<Point> busy_;
  double limit_ = kInfinity;
  std::atomic_flag locked_;
  std::atomic<unsigned> changes_ = 0;
};

}  // namespace fastseg
