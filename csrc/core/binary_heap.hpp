// A priority queue, least key first.
#pragma once

#include <cstdint>
#include <vector>

namespace fastseg {

struct OpenEntry {
  std::uint64_t key;  // May be the bits of a non-negative double, which sort as it does.
  std::uint64_t node;
};

class BinaryHeap {
 public:
  bool empty() const { return entries_.empty(); }
  const std::vector<OpenEntry>& entries() const { return entries_; }
  void clear() { entries_.clear(); }
  const OpenEntry& top() const { return entries_.front(); }

  [[gnu::always_inline]] void push(OpenEntry entry) {
    entries_.emplace_back();
    sift_up(entries_.size() - 1, entry);
  }

  // The hole sinks to the bottom without a test that could be mispredicted, and the last entry,
  // which mostly belongs there, rises from it.
  OpenEntry pop() {
    const OpenEntry least = top(), last = entries_.back();
    const std::size_t size = entries_.size() - 1;
    std::size_t hole = 0;
    for (std::size_t child = 1; child < size; hole = child, child = 2 * child + 1) {
      child += entries_[child + 1].key < entries_[child].key;
      entries_[hole] = entries_[child];
    }
    sift_up(hole, last);
    entries_.pop_back();
    return least;
  }

 private:
  void sift_up(std::size_t hole, OpenEntry entry) {
    for (; hole > 0 && entry.key < entries_[(hole - 1) / 2].key; hole = (hole - 1) / 2)
      entries_[hole] = entries_[(hole - 1) / 2];
    entries_[hole] = entry;
  }

  std::vector<OpenEntry> entries_;
};

}  // namespace fastseg
