#include "regions/normalized_cut.hpp"

#include <utility>
#include <vector>

namespace fastseg {
namespace {

constexpr int kMostRounds = 48;
constexpr double kLeastGain = 1e-9;  // Of the two parts' terms. Less may be rounding.

class Partition {
 public:
  Partition(const WeightedGraph& graph, Index count, std::int32_t* parts)
      : graph_(graph), parts_(parts), totals_(count), links_(count) {
    for (Index node = 0, end = 0; node < graph.nodes; node = end) {
      double volume = 0;
      for (; end < graph.nodes && parts[end] == parts[node]; ++end) volume += graph.volumes[end];
      totals_[parts[node]].volume += volume, totals_[parts[node]].size += end - node;
    }
  }

  // Adds the node's edges to its part's cut, and returns whether there were any.
  bool count_cut(Index node) {
    double cut = 0;
    graph_.for_each_edge(
        node, [&](Index other, double w) { cut += parts_[other] != parts_[node] ? w : 0; });
    totals_[parts_[node]].cut += cut;
    return cut > 0;
  }

  bool move_if_better(Index node) {
    double degree = 0;
    graph_.for_each_edge(node, [&](Index other, double weight) {
      if (links_[parts_[other]] == 0) linked_.push_back(parts_[other]);
      links_[parts_[other]] += weight, degree += weight;
    });
    const std::int32_t from = parts_[node];
    const auto changed = [&](std::int32_t part, int sign) {
      const Total& total = totals_[part];
      return Total{std::max(total.cut + sign * (degree - 2 * links_[part]), 0.),
                   total.volume + sign * graph_.volumes[node], total.size + sign};
    };
    const Total left = changed(from, -1);
    const bool may_leave = left.size > 0 && left.volume > kLeastGain * totals_[from].volume;
    std::int32_t best = from;
    double best_gain = 0;
    for (const std::int32_t to : linked_) {
      if (to == from || !may_leave) continue;
      const double before = totals_[from].term() + totals_[to].term();
      const double gain = before * (1 - kLeastGain) - left.term() - changed(to, 1).term();
      if (gain > best_gain) best = to, best_gain = gain;
    }
    if (best != from) totals_[best] = changed(best, 1), totals_[from] = left, parts_[node] = best;
    for (; !linked_.empty(); linked_.pop_back()) links_[linked_.back()] = 0;
    return best != from;
  }

  double value() const {
    double sum = 0;
    for (const Total& total : totals_) sum += total.size ? total.term() : 0;
    return sum;
  }

 private:
  struct Total {
    double cut = 0, volume = 0;
    Index size = 0;
    double term() const { return cut / volume; }
  };

  const WeightedGraph graph_;
  std::int32_t* const parts_;
  std::vector<Total> totals_;
  std::vector<double> links_;  // From the node in hand to each part.
  std::vector<std::int32_t> linked_;
};

}  // namespace

double improve_cut(Context& context, const WeightedGraph& graph, Index part_count,
                   std::int32_t* parts, std::uint8_t* at_border) {
  constexpr std::uint8_t kAtBorder = 1, kDue = 2;
  Partition partition(graph, part_count, parts);
  Pacer pacer(context);
  std::vector<Index> due, next;
  for (Index node = 0; node < graph.nodes; ++node, pacer.advance()) {
    if (at_border[node]) at_border[node] = partition.count_cut(node) ? kDue : 0;
    if (at_border[node]) due.push_back(node);
  }
  for (int round = 0; round < kMostRounds && !due.empty(); ++round, due.swap(next), next.clear()) {
    for (const Index node : due) {
      pacer.advance(graph.starts[node + 1] - graph.starts[node]);
      at_border[node] = kAtBorder;
      if (!partition.move_if_better(node)) continue;
      graph.for_each_edge(node, [&](Index other, double) {
        if (std::exchange(at_border[other], kDue) != kDue) next.push_back(other);
      });
    }
  }
  return partition.value();
}

}  // namespace fastseg
