// Union-find in which each set's root is its lowest member.
#pragma once

#include <algorithm>
#include <cstdint>
#include <numeric>
#include <utility>
#include <vector>

#include "core/grid.hpp"

namespace fastseg {

class DisjointSets {
 public:
  using Id = std::int32_t;

  explicit DisjointSets(Index count) : parents_(count) {
    std::iota(parents_.begin(), parents_.end(), 0);
  }

  Id find(Id member) {
    while (parents_[member] != member) member = parents_[member] = parents_[parents_[member]];
    return member;
  }

  // Returns the root of the union.
  Id join(Id a, Id b) {
    a = find(a), b = find(b);
    return parents_[std::max(a, b)] = std::min(a, b);
  }

  // As join, and quicker where `member` is still alone and `earlier` is near its root.
  void attach(Id member, Id earlier) {
    if (parents_[member] == member)
      parents_[member] = parents_[earlier];
    else
      join(member, earlier);
  }

  // For each member, the number of its set, counted from 0 in the order of the roots.
  std::vector<Id> numbering() && {
    Id count = 0;
    for (Id i = 0; i < std::ssize(parents_); ++i) {
      const Id parent = std::exchange(parents_[i], count);
      parents_[i] = parents_[parent];
      count += parent == i;
    }
    return std::move(parents_);
  }

 private:
  std::vector<Id> parents_;
};

}  // namespace fastseg
