#include "regions/agglomeration.hpp"

#include <algorithm>
#include <numeric>

#include "core/buffer.hpp"
#include "core/groups.hpp"
#include "labels/disjoint_sets.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Id = std::int32_t;

constexpr float kLargestOverBridge = 2;

void add_row(const float* from, Index width, float* __restrict to) {
  Index i = 0;
  for (; i + kLanes <= width; i += kLanes) store(to + i, load(to + i) + load(from + i));
  for (; i < width; ++i) to[i] += from[i];
}

// The regions that are left after some rounds.
class Round {
 public:
  explicit Round(const RegionSums& leaves)
      : sums(leaves), leaves_(leaves.count), levels_(leaves.count) {
    std::iota(leaves_.begin(), leaves_.end(), 0);
  }

  // After the merges of `before`, which has made `groups` of its regions.
  Round(const Round& before, const std::vector<Id>& groups) : sums(before.sums) {
    const Index width = sums.width();
    sums.count = std::ranges::max(groups) + 1;
    leaves_.resize(sums.count), levels_.resize(sums.count), sizes_.resize(sums.count);
    descriptors_.resize(sums.count * width);
    for (Index old = 0; old < before.sums.count; ++old) {
      const Index now = groups[old];
      leaves_[now] = before.leaves_[old];
      levels_[now] = std::max(levels_[now], before.levels_[old]);
      sizes_[now] += before.sums.sizes[old];
      add_row(before.sums.descriptors + old * width, width, descriptors_.data() + now * width);
    }
    sums.sizes = sizes_.data(), sums.descriptors = descriptors_.data();
    join_borders(before.sums, groups);
  }

  // Returns the groups.
  std::vector<Id> merge_weakest(const BorderModel& model, double share, Index until,
                                std::vector<Merge>& merges) {
    std::vector<Choice> choices = weakest_borders(model);
    const auto wanted = static_cast<Index>(std::ceil(share * double(choices.size())));
    const auto last = choices.begin() + std::min(wanted, sums.count - until);
    std::nth_element(choices.begin(), last, choices.end());
    std::sort(choices.begin(), last);
    DisjointSets sets(sums.count);
    std::vector<float> sizes(sums.sizes, sums.sizes + sums.count);
    for (auto choice = choices.begin(); choice != last; ++choice) {
      const Id edge = static_cast<Id>(*choice & 0xffffffff);
      const Id a = sets.find(sums.edges[2 * edge]), b = sets.find(sums.edges[2 * edge + 1]);
      // Two regions must not meet over a speck, whose weak borders say nothing about them.
      const float bridge =
          std::min(sums.sizes[sums.edges[2 * edge]], sums.sizes[sums.edges[2 * edge + 1]]);
      if (a == b || std::min(sizes[a], sizes[b]) > kLargestOverBridge * bridge) continue;
      sizes[a] = sizes[b] = sizes[a] + sizes[b];
      const float strength = std::bit_cast<float>(static_cast<std::uint32_t>(*choice >> 32));
      const float level = std::max({strength, levels_[a], levels_[b]});
      levels_[sets.join(a, b)] = level;
      merges.push_back({leaves_[a], leaves_[b], level});
    }
    return std::move(sets).numbering();
  }

  RegionSums sums;

 private:
  using Choice = std::uint64_t;  // The bits of a strength, which sort as it does, and the edge.
  static constexpr Choice kNone = ~Choice{0};

  // One for each region that has a neighbour.
  std::vector<Choice> weakest_borders(const BorderModel& model) const {
    std::vector<Choice> choices(sums.count, kNone);
    const Buffer<float> strengths(sums.edge_count);
    fastseg::border_strengths(sums, model, strengths.data());
    for (Index edge = 0; edge < sums.edge_count; ++edge) {
      const Choice choice = Choice{std::bit_cast<std::uint32_t>(strengths[edge])} << 32 | edge;
      for (const Id end : {sums.edges[2 * edge], sums.edges[2 * edge + 1]})
        choices[end] = std::min(choices[end], choice);
    }
    std::erase(choices, kNone);
    return choices;
  }

  void join_borders(const RegionSums& old, const std::vector<Id>& groups) {
    const Index width = sums.cues + 1;
    std::vector<Id> lows(old.edge_count), highs(old.edge_count), places(sums.count, -1);
    for (Index e = 0; e < old.edge_count; ++e) {
      const Id a = groups[old.edges[2 * e]], b = groups[old.edges[2 * e + 1]];
      lows[e] = a == b ? -1 : std::min(a, b), highs[e] = std::max(a, b);
    }
    const Members by_low = members_of(lows.data(), old.edge_count, sums.count);
    edges_.resize(2 * by_low.items.size()), borders_.resize(width * by_low.items.size());
    Id count = 0;
    for (const Id e : by_low.items) {
      Id& place = places[highs[e]];
      if (place < 0 || edges_[2 * place] != lows[e]) place = count++;
      edges_[2 * place] = lows[e], edges_[2 * place + 1] = highs[e];
      add_row(old.borders + e * width, width, &borders_[place * width]);
    }
    sums.edge_count = count, sums.edges = edges_.data(), sums.borders = borders_.data();
  }

  std::vector<Id> leaves_;     // One of each region's.
  std::vector<float> levels_;  // Of each region's last merge.
  std::vector<Id> edges_;
  std::vector<float> borders_, sizes_, descriptors_;
};

}  // namespace

std::vector<Merge> agglomerate(Context& context, const RegionSums& regions,
                               const BorderModel& model, double share, Index until) {
  std::vector<Merge> merges;
  for (Round round(regions); round.sums.edge_count > 0 && round.sums.count > until;) {
    context.checkpoint();
    const std::vector<Id> groups = round.merge_weakest(model, share, until, merges);
    context.checkpoint();
    round = Round(round, groups);
  }
  return merges;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(agglomerate);
