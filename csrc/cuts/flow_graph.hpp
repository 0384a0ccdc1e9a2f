// The residual network of a general graph, with its solver.
#pragma once

#include <cstdint>

#include "core/buffer.hpp"
#include "cuts/boykov_kolmogorov.hpp"
#include "cuts/graph.hpp"

namespace fastseg {

// `excess` is as in FlowGrid. It is wide whatever the capacities, since a node may have many arcs.
template <class Capacity>
class FlowGraph {
 public:
  using Id = Graph::Id;
  struct Arc {
    Id head, sister;
    Capacity residual;
  };

  // What the solvers see.
  struct View {
    const Graph* graph;
    const Id* first_arcs;
    Arc* arcs;
    std::int64_t* excesses;

    Index size() const { return graph->nodes; }
    Index reach() const { return graph->reach; }
    Index typical_reach() const { return graph->typical_reach; }
    Id first_arc(Id v) const { return first_arcs[v]; }
    Id end_arc(Id v) const { return first_arcs[v + 1]; }
    Id head(Id, Id arc) const { return arcs[arc].head; }
    Id sister(Id arc) const { return arcs[arc].sister; }
    Capacity& residual(Id, Id arc) const { return arcs[arc].residual; }
    std::int64_t& excess(Id v) const { return excesses[v]; }
  };

  // The caller then sets each excess and each edge.
  explicit FlowGraph(const Graph& shape)
      : graph(shape), excess(shape.nodes), arcs_(2 * shape.edges), trees_(view()) {}

  void set_edge(Index edge, Capacity forward, Capacity backward) const {
    const Id there = graph.forward_arc(edge), back = graph.backward_arc(edge);
    arcs_[there] = {graph.head(edge), back, forward};
    arcs_[back] = {graph.tail(edge), there, backward};
  }
  Capacity forward_residual(Index edge) const { return arcs_[graph.forward_arc(edge)].residual; }
  Capacity backward_residual(Index edge) const { return arcs_[graph.backward_arc(edge)].residual; }

  void excess_changed(Index node) { trees_.excess_changed(static_cast<Id>(node)); }
  void all_changed() { trees_.forget_trees(); }

  void solve(Context& context, bool trees_only, std::uint8_t* source_side) {
    trees_.solve(context, trees_only);
    parallel_runs(context, graph.nodes, [&](Index begin, Index end) {
      for (auto v = static_cast<Id>(begin); v < end; ++v) source_side[v] = trees_.on_source_side(v);
    });
  }

  const Graph& graph;
  const Buffer<std::int64_t> excess;

 private:
  View view() const { return {&graph, graph.first_arc.data(), arcs_.data(), excess.data()}; }

  const Buffer<Arc> arcs_;
  BoykovKolmogorov<View> trees_;
};

}  // namespace fastseg
