// Push-relabel on a general graph: first in, first out, with global relabelling.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "core/buffer.hpp"
#include "core/context.hpp"

namespace fastseg {

// Works on the nodes in [begin, end) of a Graph as BoykovKolmogorov describes it. Backward,
// deficits move and the arcs are turned around.
template <class Graph, bool Backward>
class GraphPushRelabel {
 public:
  using Id = std::int32_t;

  GraphPushRelabel(Context& context, Graph graph, Id begin, Id end)
      : graph_(graph),
        begin_(begin),
        size_(end - begin),
        labels_(size_ + 1, 0),
        queue_(size_),
        pacer_(context) {
    labels_[size_] = kOutside;
  }

  // Moves flow until no excess can reach a deficit.
  void run() {
    for (std::vector<Id> wave;;) {
      Index relabels = relabel_all() / 2 + 1;
      if (active_.empty()) return;
      for (; !active_.empty() && relabels > 0; wave.clear()) {
        wave.swap(active_);
        for (const Id v : wave) relabels -= discharge(v);
      }
    }
  }

 private:
  // Labels above any distance.
  static constexpr Id kOutside = std::numeric_limits<Id>::max(), kCutOff = kOutside - 1,
                      kUnknown = kOutside - 2;

  // All nodes beyond the range share a last entry.
  Id& label(Id v) const { return labels_[std::min<std::uint32_t>(v - begin_, size_)]; }
  std::int64_t surplus(Id v) const { return Backward ? -graph_.excess(v) : graph_.excess(v); }
  auto& sister(Id v, Id a) const { return graph_.residual(graph_.head(v, a), graph_.sister(a)); }
  auto& outward(Id v, Id a) const { return Backward ? sister(v, a) : graph_.residual(v, a); }
  auto& inward(Id v, Id a) const { return Backward ? graph_.residual(v, a) : sister(v, a); }

  // Finds exact labels by a search from the deficits. Returns how many nodes got a new one.
  Index relabel_all() {
    Index end = 0;
    for (Id v = begin_; v < begin_ + size_; ++v)
      label(v) = surplus(v) < 0 ? 0 : label(v) == kCutOff ? kCutOff : kUnknown;
    // The first step is taken from the other side, as deficits are often most of the graph.
    for (Id v = begin_; v < begin_ + size_; ++v, pacer_.advance()) {
      if (label(v) != kUnknown) continue;
      bool beside_deficit = false;
      for (Id a = graph_.first_arc(v); a < graph_.end_arc(v); ++a)
        beside_deficit |= label(graph_.head(v, a)) == 0 && outward(v, a) > 0;
      label(v) = beside_deficit ? 1 : kCutOff;
      if (beside_deficit) queue_[end++] = v;
    }
    active_.clear();
    for (Index i = 0; i < end; ++i, pacer_.advance()) {
      const Id v = queue_[i];
      if (surplus(v) > 0) active_.push_back(v);
      for (Id a = graph_.first_arc(v); a < graph_.end_arc(v); ++a) {
        const Id u = graph_.head(v, a);
        if (label(u) == kCutOff && inward(v, a) > 0) label(u) = label(v) + 1, queue_[end++] = u;
      }
    }
    std::ranges::reverse(active_);  // The farthest first, to gather the others on the way.
    return end + size_ / 16;
  }

  // Returns how often the node was relabelled.
  Index discharge(Id v) {
    for (Index relabels = 0;; ++relabels) {
      Id lowest = kCutOff;
      pacer_.advance(graph_.end_arc(v) - graph_.first_arc(v));
      for (Id a = graph_.first_arc(v), end = graph_.end_arc(v); a < end; ++a) {
        auto& capacity = outward(v, a);
        const Id u = graph_.head(v, a);
        if (capacity == 0 || u == v) continue;
        if (label(u) >= label(v)) {
          lowest = std::min(lowest, label(u));
          continue;
        }
        const auto flow = std::min<std::int64_t>(surplus(v), capacity);
        if (surplus(u) <= 0 && surplus(u) + flow > 0) active_.push_back(u);
        capacity -= flow, inward(v, a) += flow;
        graph_.excess(v) -= Backward ? -flow : flow, graph_.excess(u) += Backward ? -flow : flow;
        if (surplus(v) == 0) return relabels;
      }
      label(v) = lowest < size_ ? lowest + 1 : kCutOff;
      if (label(v) == kCutOff) return relabels;
    }
  }

  const Graph graph_;
  const Id begin_, size_;
  const Buffer<Id> labels_, queue_;
  std::vector<Id> active_;
  Pacer pacer_;
};

// Excess that finds no deficit wanders until it is cut off, so the smaller side moves. Nodes that
// are enclosed by others of their kind count only if most nodes have a terminal.
template <class Graph>
void graph_push_relabel(Context& context, Graph graph, std::int32_t begin, std::int32_t end) {
  Index with_terminal = 0, by_area = 0, by_outline = 0;
  for (std::int32_t v = begin; v < end; ++v) {
    const int side = (graph.excess(v) > 0) - (graph.excess(v) < 0);
    with_terminal += side != 0, by_area += side;
  }
  const bool seeds_only = 2 * with_terminal <= end - begin;
  for (std::int32_t v = begin; v < end && seeds_only; ++v)
    for (auto a = graph.first_arc(v); graph.excess(v) != 0 && a < graph.end_arc(v); ++a)
      if (const auto u = graph.head(v, a); u >= begin && u < end && graph.excess(u) == 0)
        by_outline += graph.excess(v) > 0 ? 1 : -1;
  if ((seeds_only ? by_outline : by_area) > 0)
    GraphPushRelabel<Graph, true>(context, graph, begin, end).run();
  else
    GraphPushRelabel<Graph, false>(context, graph, begin, end).run();
}

}  // namespace fastseg
