// The open list of a best-first search: a binary heap, behind a sieve that keeps it small.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/binary_heap.hpp"

namespace fastseg {

// Only the entries that are due soon stand in the heap. The others wait unsorted, in bins of equal
// width or beyond them, and many are superseded before their bin comes up.
class OpenList {
 public:
  static constexpr bool kIsSorted = true;

  void push(double key, std::uint64_t node) {
    const OpenEntry entry{std::bit_cast<std::uint64_t>(key), node};
    const double bin = std::min(last_bin_, (key - origin_) * bins_per_unit_);
    if (bin < next_bin_)
      heap_.push(entry);
    else
      bins_[static_cast<int>(bin)].push_back(entry);
  }

  // Takes out the least entry for which is_stale(entry) is false, if there is one.
  std::optional<OpenEntry> pop(auto&& is_stale) {
    for (;;) {
      while (heap_.empty()) {
        if ((next_bin_ == kBins || pops_ > 2 * planned_pops_) && !lay_out_bins())
          return std::nullopt;
        std::vector<OpenEntry>& bin = bins_[static_cast<int>(next_bin_++)];
        std::size_t kept = 0;
        for (const OpenEntry entry : bin) bin[kept] = entry, kept += !is_stale(entry);
        for (std::size_t i = 0; i < kept; ++i) heap_.push(bin[i]);
        bin.clear();
      }
      ++pops_;
      if (const OpenEntry least = heap_.pop(); !is_stale(least)) return least;
    }
  }

 private:
  static constexpr int kBins = 1024;

  // At the rate at which keys have been rising, the bins then last for enough pops to repay this.
  bool lay_out_bins() {
    waiting_.swap(bins_[kBins]);
    for (int bin = static_cast<int>(next_bin_); bin < kBins; bins_[bin++].clear())
      waiting_.insert(waiting_.end(), bins_[bin].begin(), bins_[bin].end());
    if (waiting_.empty()) return false;
    const double least = std::bit_cast<double>(std::ranges::min(waiting_, {}, &OpenEntry::key).key);
    const double rise_per_pop = std::max({least - origin_, least * 1e-12, 1e-290}) / (pops_ + 1);
    planned_pops_ = std::max<double>(3 * kBins, 3 * waiting_.size());
    bins_per_unit_ = kBins / (planned_pops_ * rise_per_pop);
    origin_ = least, next_bin_ = pops_ = 0;
    for (const OpenEntry entry : waiting_) push(std::bit_cast<double>(entry.key), entry.node);
    waiting_.clear();
    return true;
  }

  BinaryHeap heap_;
  std::array<std::vector<OpenEntry>, kBins + 1> bins_;  // The last has no upper end.
  std::vector<OpenEntry> waiting_;
  double last_bin_ = kBins;  // As a constant, it would make push() branch.
  double origin_ = 0, bins_per_unit_ = 1, next_bin_ = 0, pops_ = 0, planned_pops_ = 8;
};

}  // namespace fastseg
