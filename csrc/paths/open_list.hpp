// The open list of a best-first search: a binary heap, behind a sieve that keeps it small.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "core/binary_heap.hpp"
#include "core/grid.hpp"

namespace fastseg {

// Only the entries that are due soon stand in the heap. The others wait unsorted, in bins of equal
// width or beyond them, and many are superseded before their bin comes up.
class OpenList {
 public:
  static constexpr bool kIsSorted = true;

  void push(double key, std::uint64_t node) {
    const OpenEntry entry{std::bit_cast<std::uint64_t>(key), node};
    if (is_due(key))
      heap_.push(entry);
    else
      bins_[static_cast<int>(bin_of(key))].push_back(entry);
  }

  // Lets an empty list take keys below those that it has given out.
  void restart() { origin_ = -kInfinity, next_bin_ = last_bin_; }

  // Takes out the least entry for which is_stale(entry) is false, if there is one.
  std::optional<OpenEntry> pop(auto&& is_stale) {
    for (std::vector<OpenEntry> none;;) {
      if (const auto entry = pop_due(is_stale, none)) return entry;
      if (!open_bin(is_stale, [](OpenEntry) { return true; }, none)) return std::nullopt;
    }
  }

  // For a search that takes pop's two steps itself. An entry is due if its bin has been opened.
  bool is_due(double key) const { return bin_of(key) < next_bin_; }

  // If the bins turn out far too wide, it takes the batch back for narrower ones.
  std::optional<OpenEntry> pop_due(auto&& is_stale, std::vector<OpenEntry>& batch) {
    while (!heap_.empty()) {
      if (is_overdue()) [[unlikely]] {
        waiting_.swap(batch);
        waiting_.insert(waiting_.end(), heap_.entries().begin(), heap_.entries().end());
        heap_.clear();
        break;
      }
      ++pops_;
      if (const OpenEntry least = heap_.pop(); !is_stale(least)) return least;
    }
    return std::nullopt;
  }

  // Moves the next bin's entries into the heap if they need order, and else hands them over in
  // `batch`. Returns false if the list is empty.
  bool open_bin(auto&& is_stale, auto&& needs_order, std::vector<OpenEntry>& batch) {
    batch.clear();
    do {
      if ((next_bin_ == last_bin_ || is_overdue()) && !lay_out_bins()) return false;
    } while (bins_[static_cast<int>(next_bin_++)].empty());
    std::vector<OpenEntry>& bin = bins_[static_cast<int>(next_bin_) - 1];
    std::size_t live = 0, ordered = 0, others = 0;
    for (const OpenEntry entry : bin) bin[live] = entry, live += !is_stale(entry);
    batch.resize(live);
    for (const OpenEntry entry : std::span(bin.data(), live)) {
      const bool is_ordered = needs_order(entry);
      bin[ordered] = batch[others] = entry;
      ordered += is_ordered, others += !is_ordered;
    }
    for (const OpenEntry entry : std::span(bin.data(), ordered)) heap_.push(entry);
    bin.clear(), batch.resize(others);
    pops_ += others, batched_ += others;
    return true;
  }

 private:
  static constexpr int kMostBins = 1024;

  bool is_overdue() const { return pops_ > 2 * planned_pops_; }
  double bin_of(double key) const { return std::min(last_bin_, (key - origin_) * bins_per_unit_); }

  // At the rate at which keys have been rising, the bins then last for enough pops to repay this.
  bool lay_out_bins() {
    for (int bin = static_cast<int>(next_bin_); bin <= last_bin_; bins_[bin++].clear())
      waiting_.insert(waiting_.end(), bins_[bin].begin(), bins_[bin].end());
    if (waiting_.empty()) return false;
    const double least = std::bit_cast<double>(std::ranges::min(waiting_, {}, &OpenEntry::key).key);
    if (origin_ >= 0)
      rise_per_pop_ = std::max({least - origin_, least * 1e-12, 1e-290}) / (pops_ + 1);
    // Wide bins pay while few of their entries need the heap.
    pops_per_bin_ = std::clamp(pops_per_bin_ * (batched_ > 0.75 * pops_ ? 2 : 0.7), 4., 128.);
    planned_pops_ = std::max(32 * pops_per_bin_, 6. * waiting_.size());
    last_bin_ = std::min<double>(std::floor(planned_pops_ / pops_per_bin_), kMostBins);
    bins_per_unit_ = last_bin_ / (planned_pops_ * rise_per_pop_);
    origin_ = least, next_bin_ = pops_ = batched_ = 0;
    for (const OpenEntry entry : waiting_) push(std::bit_cast<double>(entry.key), entry.node);
    waiting_.clear();
    return true;
  }

  BinaryHeap heap_;
  std::array<std::vector<OpenEntry>, kMostBins + 1> bins_;
  std::vector<OpenEntry> waiting_;
  double last_bin_ = 32;  // It has no upper end.
  double origin_ = 0, bins_per_unit_ = 1, next_bin_ = 0, pops_ = 0, planned_pops_ = 8;
  double rise_per_pop_ = 1, batched_ = 0, pops_per_bin_ = 16;
};

}  // namespace fastseg
