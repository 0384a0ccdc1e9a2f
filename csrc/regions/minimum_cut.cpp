#include "regions/minimum_cut.hpp"

#include <bit>
#include <vector>

#include "core/binary_heap.hpp"
#include "labels/disjoint_sets.hpp"

namespace fastseg {
namespace {

// Visits next the node that is most tied to the visited ones. When an edge has been added to that
// tie, no cheaper cut parts its ends.
void join_by_adjacency(Pacer& pacer, const WeightedGraph& graph, double bound, DisjointSets& sets) {
  constexpr double kVisited = -1;
  std::vector<double> ties(graph.nodes);
  BinaryHeap heap;
  std::int32_t last = 0, before_last = 0;
  for (heap.push({0, 0}); !heap.empty(); pacer.advance(8)) {
    const auto node = static_cast<std::int32_t>(heap.pop().node);
    if (std::exchange(ties[node], kVisited) == kVisited) continue;
    before_last = std::exchange(last, node);
    graph.for_each_edge(node, [&](std::int32_t other, double weight) {
      if (ties[other] == kVisited) return;
      if (ties[other] + weight >= bound) sets.join(node, other);
      if (ties[other] >= bound) return;
      ties[other] = std::min(ties[other] + weight, bound);
      heap.push({~std::bit_cast<std::uint64_t>(ties[other]), static_cast<std::uint64_t>(other)});
    });
  }
  sets.join(before_last, last);  // In case that rounding has left the last tie below the bound.
}

// Padberg and Rinaldi: a node with half of its weight on one edge may as well go with it. Without
// this, a ring would lose one node a round.
void join_leaning_pairs(Pacer& pacer, const WeightedGraph& graph, DisjointSets& sets) {
  std::vector<bool> is_taken(graph.nodes);
  for (std::int32_t node = 0; node < graph.nodes; ++node, pacer.advance(8)) {
    double degree = 0;
    graph.for_each_edge(node, [&](Index, double weight) { degree += weight; });
    graph.for_each_edge(node, [&](std::int32_t other, double weight) {
      if (2 * weight < degree || is_taken[node] || is_taken[other]) return;
      sets.join(node, other);
      is_taken[node] = is_taken[other] = true;
    });
  }
}

}  // namespace

Index group_inseparable(Context& context, const WeightedGraph& graph, double bound,
                        std::int32_t* groups) {
  Pacer pacer(context);
  DisjointSets sets(graph.nodes);
  join_by_adjacency(pacer, graph, bound, sets);
  join_leaning_pairs(pacer, graph, sets);
  std::ranges::copy(std::move(sets).numbering(), groups);
  return *std::max_element(groups, groups + graph.nodes) + 1;
}

}  // namespace fastseg
