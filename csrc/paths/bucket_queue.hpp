// An open list without a heap (Dial 1969), for steps whose costs are much alike.
#pragma once

#include <bit>
#include <optional>
#include <vector>

#include "core/binary_heap.hpp"
#include "core/grid.hpp"

namespace fastseg {

// A bucket is narrower than the cheapest step, so none of its entries can improve another, and
// their order does not matter.
class BucketQueue {
 public:
  static constexpr bool kIsSorted = false;

  // No step costs less than `cheapest`, or more than `dearest`.
  BucketQueue(double cheapest, double dearest)
      : per_unit_(1.001 / cheapest), ring_(std::bit_ceil(std::size_t(dearest * per_unit_) + 3)) {}

  void push(double key, std::uint64_t node) {
    ring_[Index(key * per_unit_) & (ring_.size() - 1)].push_back(
        {std::bit_cast<std::uint64_t>(key), node});
    ++count_;
  }

  std::optional<OpenEntry> pop(auto&& is_stale) {
    while (count_ > 0) {
      while (ring_[current_].empty()) current_ = (current_ + 1) & (ring_.size() - 1);
      const OpenEntry entry = ring_[current_].back();
      ring_[current_].pop_back(), --count_;
      if (!is_stale(entry)) return entry;
    }
    return std::nullopt;
  }

 private:
  const double per_unit_;
  std::vector<std::vector<OpenEntry>> ring_;
  std::size_t current_ = 0, count_ = 0;
};

}  // namespace fastseg
