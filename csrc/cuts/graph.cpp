#include "cuts/graph.hpp"

#include <algorithm>
#include <cstdlib>
#include <mutex>
#include <utility>
#include <vector>

namespace fastseg {

Graph::Graph(Context& context, Index node_count, const Id* edge_ends, Index edge_count)
    : nodes(node_count),
      edges(edge_count),
      ends(edge_ends),
      first_arc(nodes + 1, 0),
      arcs(2 * edges) {
  // A counting sort: first each arc's rank at its node, then its place among all.
  for (Index begin = 0; begin < 2 * edges; begin += 1 << 20) {
    context.checkpoint();
    for (Index i = begin, end = std::min(begin + (1 << 20), 2 * edges); i < end; ++i)
      arcs[i] = first_arc[ends[i]]++;
  }
  Id total = 0;
  for (Index v = 0; v <= nodes; ++v) {
    degree = std::max<Index>(degree, first_arc[v]);
    total += std::exchange(first_arc[v], total);
  }
  std::mutex mutex;
  parallel_runs(context, edges, [&](Index begin, Index end) {
    Id widest = 0;
    for (Index i = 2 * begin; i < 2 * end; ++i) arcs[i] += first_arc[ends[i]];
    for (Index e = begin; e < end; ++e) widest = std::max(widest, std::abs(tail(e) - head(e)));
    const std::lock_guard lock(mutex);
    reach = std::max<Index>(reach, widest);
  });

  std::vector<Id> spans{0};
  for (Index e = 0; e < edges; e += edges / 256 | 1) spans.push_back(std::abs(tail(e) - head(e)));
  std::ranges::sort(spans);
  typical_reach = spans[spans.size() * 9 / 10];
}

}  // namespace fastseg
