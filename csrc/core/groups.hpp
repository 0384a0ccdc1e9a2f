// Items filed under small whole numbers, by a counting sort.
#pragma once

#include <numeric>
#include <span>
#include <vector>

#include "core/grid.hpp"

namespace fastseg {

// Within a group the items keep their order. `Place` must be able to count them all.
template <class Item, class Place = Index>
struct Groups {
  Groups() = default;

  // list(add) is called twice, and calls add(group, item) for the same items each time.
  Groups(Index count, auto list) : starts(count + 2) {
    list([&](Index group, const Item&) { ++starts[group + 2]; });
    std::partial_sum(starts.begin(), starts.end(), starts.begin());
    items.resize(starts.back());
    list([&](Index group, const Item& item) { items[starts[group + 1]++] = item; });
  }

  // Of the groups from `begin` up to, and without, `end`.
  std::span<const Item> between(Index begin, Index end) const {
    return {items.data() + starts[begin], items.data() + starts[end]};
  }
  std::span<const Item> operator[](Index group) const { return between(group, group + 1); }

  std::vector<Place> starts;
  std::vector<Item> items;
};

using Members = Groups<std::int32_t, std::int32_t>;

// The indices that `groups` puts in each of `count` groups. Negative ones are left out.
inline Members members_of(const std::int32_t* groups, Index size, Index count) {
  return {count, [&](auto add) {
            for (std::int32_t i = 0; i < size; ++i)
              if (groups[i] >= 0) add(groups[i], i);
          }};
}

}  // namespace fastseg
