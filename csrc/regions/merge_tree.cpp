#include "regions/merge_tree.hpp"

#include <numeric>
#include <vector>

#include "labels/disjoint_sets.hpp"

namespace fastseg {

// Union by size without path compression: the trees stay shallow, and each link keeps its time.
void meeting_levels(Context& context, Index leaves, std::span<const Merge> merges,
                    const std::int32_t* edges, Index edge_count, float* levels) {
  struct Link {
    std::int32_t to = -1, size = 1, time = std::numeric_limits<std::int32_t>::max();
  };
  std::vector<Link> links(leaves);
  const auto root_of = [&](std::int32_t leaf) {
    while (links[leaf].to >= 0) leaf = links[leaf].to;
    return leaf;
  };
  Pacer pacer(context);
  for (std::int32_t time = 0; time < std::ssize(merges); ++time, pacer.advance()) {
    std::int32_t small = root_of(merges[time].first), large = root_of(merges[time].second);
    if (links[small].size > links[large].size) std::swap(small, large);
    links[small].to = large, links[small].time = time, links[large].size += links[small].size;
  }
  for (Index e = 0; e < edge_count; ++e, pacer.advance()) {
    std::int32_t time = 0;
    for (std::int32_t a = edges[2 * e], b = edges[2 * e + 1]; a != b; a = links[a].to) {
      if (links[a].time > links[b].time) std::swap(a, b);
      time = links[a].time;
    }
    levels[e] = merges[time].level;
  }
}

void find_parents(Index leaves, std::span<const Merge> merges, std::int32_t* parents) {
  DisjointSets sets(leaves);
  std::vector<std::int32_t> tops(leaves);
  std::iota(tops.begin(), tops.end(), 0);
  std::iota(parents, parents + leaves + merges.size(), 0);
  auto node = static_cast<std::int32_t>(leaves);
  for (const auto [first, second, level] : merges) {
    parents[tops[sets.find(first)]] = parents[tops[sets.find(second)]] = node;
    tops[sets.join(first, second)] = node++;
  }
}

void gather_boxes(std::span<const std::int32_t> parents, Index axes, std::int64_t* boxes) {
  std::vector<bool> has_box(parents.size());
  for (Index node = 0; node + 1 < std::ssize(parents); ++node) {
    const std::int64_t* own = boxes + 2 * axes * node;
    std::int64_t* above = boxes + 2 * axes * parents[node];
    for (Index i = 0; i < 2 * axes; ++i)
      if (!has_box[parents[node]] || (own[i] < above[i]) == (i < axes)) above[i] = own[i];
    has_box[parents[node]] = true;
  }
}

}  // namespace fastseg
