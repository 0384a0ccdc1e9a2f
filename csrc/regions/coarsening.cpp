#include "regions/coarsening.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "core/buffer.hpp"
#include "core/groups.hpp"

namespace fastseg {
namespace {

constexpr int kLargestGroup = 8;
constexpr double kShareOfOwnBest = 0.45, kShareOfTypical = 0.3;

// Sums weights by neighbour, in a hash table that grows with the longest row.
class RowSums {
 public:
  void start_row(Index most_edges) {
    if (2 * most_edges > std::ssize(places_))
      places_.assign(std::bit_ceil<std::uint64_t>(4 * most_edges), -1);
    first_ = std::ssize(neighbors);
  }

  void add(std::int32_t neighbor, double weight) {
    for (std::size_t slot = neighbor * 0x9e3779b97f4a7c15u >> 32;; ++slot) {
      std::int32_t& place = places_[slot & (places_.size() - 1)];
      if (place < first_) {  // Free, or left from an earlier row.
        place = static_cast<std::int32_t>(neighbors.size());
        neighbors.push_back(neighbor), weights.push_back(weight);
        return;
      }
      if (neighbors[place] == neighbor) return void(weights[place] += weight);
    }
  }

  std::vector<std::int32_t> neighbors;
  std::vector<double> weights;

 private:
  std::vector<std::int32_t> places_;
  Index first_ = 0;
};

double typical_of(const double* values, Index count) {
  std::vector<double> sample;
  for (const Index step : {1 + count / 1021, Index{1}})
    for (Index i = sample.empty() ? 0 : count; i < count; i += step)
      if (values[i] > 0) sample.push_back(values[i]);
  if (sample.empty()) return 0;
  std::ranges::nth_element(sample, sample.begin() + sample.size() / 2);
  return sample[sample.size() / 2];
}

}  // namespace

Index group_nodes(Context& context, const WeightedGraph& graph, std::int32_t* groups) {
  // The normalized cut of two nodes alone: about the least eigenvalue that joining them may lose.
  const auto tie = [&](Index a, Index b, double weight) {
    return weight / std::min(graph.volumes[a], graph.volumes[b]);
  };
  const Buffer<double> best(graph.nodes);
  graph.parallel_nodes(context, [&](Index node) {
    double most = 0;
    graph.for_each_edge(
        node, [&](Index other, double weight) { most = std::max(most, tie(node, other, weight)); });
    best[node] = most, groups[node] = -1;
  });
  const double least_tie = kShareOfTypical * typical_of(best.data(), graph.nodes);

  std::int32_t count = 0;
  Pacer pacer(context);
  for (Index node = 0; node < graph.nodes; ++node) {
    if (groups[node] >= 0) continue;
    int size = 1;
    Index host = -1;
    double host_tie = least_tie;
    graph.for_each_edge(node, [&](Index other, double weight) {
      const double strength = tie(node, other, weight);
      const double needed = kShareOfOwnBest * std::max(best[node], best[other]);
      if (groups[other] < 0 && size < kLargestGroup && strength >= std::max(needed, least_tie))
        groups[other] = count, ++size;
      else if (strength >= host_tie)
        host = other, host_tie = strength;
    });
    if (size == 1 && host >= 0 && groups[host] < 0) groups[host] = count++;
    groups[node] = size == 1 && host >= 0 ? groups[host] : count++;
    pacer.advance(graph.starts[node + 1] - graph.starts[node]);
  }
  return count;
}

void contract(Context& context, const WeightedGraph& graph, const std::int32_t* groups,
              const ContractedGraph& out) {
  const Members members = members_of(groups, graph.nodes, out.nodes);
  const Tiling runs = graph.runs(out.nodes);
  std::vector<RowSums> parts(runs.size());
  parallel_for(context, runs.size(), [&](Index run) {
    RowSums sums;
    Pacer pacer(context);
    for (Index group = runs[run].begin.column; group < runs[run].end.column; ++group) {
      Index edges = 0;
      for (const Index n : members[group]) edges += graph.starts[n + 1] - graph.starts[n];
      sums.start_row(std::min(edges, out.nodes));
      const Index first = std::ssize(sums.neighbors);
      double volume = 0;
      for (const Index node : members[group]) {
        double lost = 0, kept = 0;
        graph.for_each_edge(node, [&](Index other, double weight) {
          (groups[other] < 0 ? lost : kept) += weight;
          if (groups[other] != group && groups[other] >= 0) sums.add(groups[other], weight);
        });
        // Rounding must not leave a node without volume.
        volume += std::max({graph.volumes[node] - lost, kept, 1e-16 * graph.volumes[node]});
        pacer.advance(8);
      }
      out.volumes[group] = volume;
      out.starts[group + 1] = static_cast<std::int32_t>(std::ssize(sums.neighbors) - first);
    }
    parts[run] = std::move(sums);
  });
  out.starts[0] = 0;
  std::partial_sum(out.starts, out.starts + out.nodes + 1, out.starts);
  parallel_for(context, runs.size(), [&](Index run) {
    const Index first = out.starts[runs[run].begin.column];
    std::ranges::copy(parts[run].neighbors, out.neighbors + first);
    std::ranges::copy(parts[run].weights, out.weights + first);
  });
}

}  // namespace fastseg
