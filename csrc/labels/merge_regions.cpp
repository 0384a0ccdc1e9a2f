#include "labels/merge_regions.hpp"

#include <cmath>
#include <limits>
#include <utility>
#include <vector>

#include "labels/disjoint_sets.hpp"

namespace fastseg {

// Boruvka's rounds: in each, the regions that are to merge join their closest neighbours.
void merge_regions(Context& context, Index count, Index channels, std::int64_t* sizes,
                   double* means, const std::int32_t* edges, Index edge_count,
                   const MergeRules& rules, std::int32_t* numbers) {
  using Id = DisjointSets::Id;
  struct Choice {
    double distance = std::numeric_limits<double>::infinity();
    Id neighbor = -1;
  };
  DisjointSets sets(count);
  std::vector<Choice> choices(count);
  std::vector<Id> choosers;
  std::vector<std::pair<Id, Id>> open(edge_count);
  for (Index e = 0; e < edge_count; ++e) open[e] = {edges[2 * e], edges[2 * e + 1]};

  const auto squared_distance = [&](Id a, Id b) {
    double sum = 0;
    for (Index c = 0; c < channels; ++c)
      sum += std::pow(means[a * channels + c] - means[b * channels + c], 2);
    return sum;
  };
  const auto would_join = [&](Id region, double distance) {
    const bool is_distinct =
        sizes[region] >= rules.min_distinct_size && distance > rules.distinct * rules.distinct;
    return distance < rules.alike * rules.alike || (sizes[region] < rules.min_size && !is_distinct);
  };
  const auto offer = [&](Id region, Id neighbor, double distance) {
    if (!would_join(region, distance)) return;
    Choice& choice = choices[region];
    if (choice.neighbor < 0) choosers.push_back(region);
    if (choice.neighbor < 0 || distance < choice.distance) choice = {distance, neighbor};
  };
  const auto merge = [&](Id a, Id b) {
    const Id root = sets.join(a, b);
    const double share = static_cast<double>(sizes[b]) / static_cast<double>(sizes[a] + sizes[b]);
    for (Index c = 0; c < channels; ++c)
      means[root * channels + c] =
          std::lerp(means[a * channels + c], means[b * channels + c], share);
    sizes[root] = sizes[a] + sizes[b];
  };

  for (Pacer pacer(context); !open.empty(); choosers.clear()) {
    std::size_t kept = 0;
    for (const auto& [first, second] : open) {
      pacer.advance();
      const Id a = sets.find(first), b = sets.find(second);
      if (a == b) continue;
      const double distance = squared_distance(a, b);
      if (!would_join(a, distance) && !would_join(b, distance)) continue;
      open[kept++] = {a, b};
      offer(a, b, distance);
      offer(b, a, distance);
    }
    open.resize(kept);
    for (const Id region : choosers) {
      const Id a = sets.find(region), b = sets.find(std::exchange(choices[region], {}).neighbor);
      if (a != b && would_join(a, squared_distance(a, b))) merge(a, b);
    }
  }
  std::ranges::copy(std::move(sets).numbering(), numbers);
}

}  // namespace fastseg
