// The networks on which moves are cut: one for grids and one for general graphs, with one
// interface.
//
// Sites and edges have slots in arrays of `site_slots` and `edge_slots` values. Both are visited a
// vector of slots at a time, in parallel; slots that stand for nothing have a weight of 0.
#pragma once

#include <algorithm>
#include <vector>

#include "cuts/flow_graph.hpp"
#include "cuts/moves.hpp"
#include "cuts/push_relabel.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

template <class Capacity>
struct Residuals {
  Vector<Capacity> forward, backward;
};

template <class Capacity>
class GridMoveNetwork {
 public:
  GridMoveNetwork(Context& context, const MoveEnergy& energy)
      : network_(context, energy.unary.grid, energy.grid.neighbors),
        site_slots(network_.size),
        edge_slots(network_.arcs / 2 * site_slots),
        weights(edge_slots) {
    fastseg::fill_flow_grid<Capacity>(context, energy.grid, network_);
    parallel_runs(context, site_slots, [&](Index begin, Index end) {
      for (int pair = 0; pair < network_.arcs / 2; ++pair)
        std::copy(network_.residual[2 * pair] + begin, network_.residual[2 * pair] + end,
                  &weights[pair * site_slots + begin]);
    });
  }

  Index site_slot(Point p) const { return network_.node(p); }

  // Stores price(edge slot, tails' labels, heads' labels) as the edges' residuals.
  void price_edges(Context& context, const Capacity* labels, auto price) {
    for_each_edge(context, [=, this](Index edge, Index tail, Index head, int k) {
      const Residuals<Capacity> priced = price(edge, load(labels + tail), load(labels + head));
      store(network_.residual[k] + tail, priced.forward);
      store(network_.residual[opposite(k)] + head, priced.backward);
    });
  }

  // Calls visit(edge slot, residuals).
  void read_edges(Context& context, auto visit) {
    for_each_edge(context, [=, this](Index edge, Index tail, Index head, int k) {
      visit(edge, Residuals<Capacity>{load(network_.residual[k] + tail),
                                      load(network_.residual[opposite(k)] + head)});
    });
  }

  // A site's excess is own(site slot), plus what its edges give their tails and heads.
  void set_excess(Context& context, const Capacity* to_tail, const Capacity* to_head, auto own) {
    for_each_vector(context, [=, this](Index site) {
      Vector<Capacity> sum = own(site);
      for (int k = 0; k < network_.arcs; k += 2) {
        const Index edge = k / 2 * site_slots + site;
        sum += load(to_tail + edge) + load(to_head + edge - network_.offsets[k]);
      }
      store(network_.excess + site, sum);
    });
  }

  void solve(Context& context, std::uint8_t* source_side) {
    fastseg::push_relabel<Capacity>(context, network_, source_side);
  }

 private:
  FlowGrid<Capacity> network_;

  void for_each_vector(Context& context, auto visit) {
    parallel_for(context, bands(network_.grid, 1 << 13), [&](Box box) __attribute__((flatten)) {
      for_each_row(box, [&](Point start) {
        const Index first = network_.node(start), end = first + box.extent().column;
        for (Index site = first; site < end; site += kLanesOf<Capacity>) visit(site);
      });
    });
  }
  void for_each_edge(Context& context, auto visit) {
    for_each_vector(context, [=, this](Index site) {
      for (int k = 0; k < network_.arcs; k += 2)
        visit(k / 2 * site_slots + site, site, site + network_.offsets[k], k);
    });
  }

 public:
  const Index site_slots, edge_slots;
  const Buffer<Capacity> weights;
};

template <class Capacity>
class GraphMoveNetwork {
 public:
  GraphMoveNetwork(Context&, const MoveEnergy& energy)
      : site_slots(round_up(energy.graph->nodes, kWidth)),
        edge_slots(round_up(energy.graph->edges, kWidth)),
        weights(edge_slots, 0),
        graph_(*energy.graph),
        arc_ends_(graph_.arc_ends()),
        network_(graph_) {
    const Rounding rounding = energy.grid.rounding;
    with_number_type(rounding, [&]<class Number>(Number) {
      for (Index e = 0; e < graph_.edges; ++e)
        weights[e] = rounding.arc<Capacity>(read_number<Number>(energy.edge_weights, {0, 0, e}));
    });
  }

  Index site_slot(Point p) const { return p.column; }

  void price_edges(Context& context, const Capacity* labels, auto price) {
    for_each_vector(context, graph_.edges, [&](Index first, Index count) {
      Vector<Capacity> tails{}, heads{};
      for (Index i = 0; i < count; ++i)
        tails[i] = labels[graph_.tail(first + i)], heads[i] = labels[graph_.head(first + i)];
      const Residuals<Capacity> priced = price(first, tails, heads);
      for (Index i = 0; i < count; ++i)
        network_.set_edge(first + i, priced.forward[i], priced.backward[i]);
    });
  }

  void read_edges(Context& context, auto visit) {
    for_each_vector(context, graph_.edges, [&](Index first, Index count) {
      Residuals<Capacity> left{};
      for (Index i = 0; i < count; ++i) {
        left.forward[i] = network_.forward_residual(first + i);
        left.backward[i] = network_.backward_residual(first + i);
      }
      visit(first, left);
    });
  }

  void set_excess(Context& context, const Capacity* to_tail, const Capacity* to_head, auto own) {
    for_each_vector(context, graph_.nodes, [&](Index first, Index count) {
      const Vector<Capacity> gains = own(first);
      for (Index v = first; v < first + count; ++v) {
        std::int64_t sum = gains[v - first];
        for (Index arc = graph_.first_arc[v]; arc < graph_.first_arc[v + 1]; ++arc) {
          const Index edge = arc_ends_[arc] / 2;
          sum += arc_ends_[arc] % 2 ? to_head[edge] : to_tail[edge];
        }
        network_.excess[v] = sum;
      }
    });
  }

  void solve(Context& context, std::uint8_t* source_side) {
    network_.all_changed();
    network_.solve(context, false, source_side);
  }

  const Index site_slots, edge_slots;
  const Buffer<Capacity> weights;

 private:
  static constexpr Index kWidth = kLanesOf<Capacity>;

  static void for_each_vector(Context& context, Index count, auto visit) {
    parallel_runs(context, count, [&](Index begin, Index end) {
      for (Index first = begin; first < end; first += kWidth)
        visit(first, std::min(kWidth, end - first));
    });
  }

  const Graph& graph_;
  const std::vector<Graph::Id> arc_ends_;
  FlowGraph<Capacity> network_;
};

FASTSEG_SIMD_END
