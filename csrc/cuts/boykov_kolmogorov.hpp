// Boykov and Kolmogorov's max-flow (2004): two search trees that are repaired, never rebuilt.
// Blocks of nodes are solved in parallel and merged with their trees (Liu and Sun 2010), and the
// trees also outlive a change of terminals (Kohli and Torr 2007).
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <utility>
#include <vector>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"
#include "cuts/graph_push_relabel.hpp"

namespace fastseg {

// A Graph is a cheap view with these members, for a node v and one of its arcs a:
//   size(), first_arc(v), end_arc(v), head(v, a), sister(a)  the arc back, as one of the head's
//   residual(v, a), excess(v)                                references
//   reach()          how far apart the ends of an arc may be numbered
//   typical_reach()  how far apart most are
template <class Graph>
class BoykovKolmogorov {
 public:
  using Id = std::int32_t;

  explicit BoykovKolmogorov(Graph graph) : graph_(graph), nodes_(graph.size()) {}

  // The trees are fastest while their paths are short. Unless `trees_only`, push-relabel takes over
  // the flow of a block where they turn out long, and the trees are then grown again.
  void solve(Context& context, bool trees_only) {
    trees_only_ = trees_only;
    has_trees_ ? repair_trees(context) : solve_in_blocks(context);
    changed_.clear();
    has_trees_ = true;
  }

  void excess_changed(Id v) { changed_.push_back(v); }
  void forget_trees() { has_trees_ = false; }
  bool on_source_side(Id v) const { return nodes_[v].tree == kSource; }

 private:
  using Capacity = std::remove_reference_t<decltype(std::declval<Graph>().residual(0, 0))>;
  enum Tree : std::uint8_t { kFree, kSource, kSink };
  static constexpr Id kRoot = -1, kOrphan = -2;

  struct Node {
    Id parent;  // An arc of this node, kRoot or kOrphan.
    // `depth` was right at time `stamp`. Toward a root, stamps never fall.
    std::uint32_t stamp, depth;
    Tree tree;
    bool active;
  };

  // The algorithm on the nodes in [begin, end), and the arcs among them.
  class Search {
   public:
    Search(BoykovKolmogorov& solver, Context& context, Index begin, Index end, std::uint32_t time)
        : graph_(solver.graph_),
          nodes_(solver.nodes_.data()),
          begin_(static_cast<Id>(begin)),
          end_(static_cast<Id>(end)),
          time_(time),
          pacer_(context) {}

    void plant_roots() {
      for (Id v = begin_; v < end_; ++v, pacer_.advance())
        nodes_[v] = {kRoot, 0, 0, tree_for(v), false};
      activate_frontier(begin_, end_);
    }

    // Only nodes beside another tree, or beside none, have anywhere to grow.
    void activate_frontier(Index first, Index last) {
      for (Id v = static_cast<Id>(first); v < last; ++v, pacer_.advance()) {
        const Tree tree = nodes_[v].tree;
        if (tree == kFree) continue;
        bool frontier = false;
        for_each_arc(v, [&](Id, Id u) {
          frontier |= tree == kSource ? nodes_[u].tree != kSource : nodes_[u].tree == kFree;
        });
        if (frontier) activate(v);
      }
    }

    void replant(const std::vector<Id>& changed) {
      advance_time();
      for (const Id v : changed) {
        Node& node = nodes_[v];
        const Tree tree = tree_for(v);
        if (tree == kFree) {
          if (node.tree != kFree && node.parent == kRoot) orphan(v);
          continue;
        }
        if (node.tree != kFree && node.tree != tree)
          node.tree == kSource ? leave_tree<kSource>(v) : leave_tree<kSink>(v);
        node = {kRoot, time_, 0, tree, node.active};
        activate(v);
      }
      adopt_orphans();
    }

    // Returns the time at the end.
    std::uint32_t run(Context& context, bool trees_only) {
      const Index allowed = (time_ == 0 ? kFirstSteps : kLaterSteps) * (end_ - begin_);
      if (!grow_trees(trees_only ? kEndless : allowed)) {
        graph_push_relabel(context, graph_, begin_, end_);
        active_.clear();
        plant_roots();
        grow_trees(kEndless);
      }
      return time_;
    }

   private:
    // For each node, before push-relabel takes over. Trees that hold earlier work are given longer.
    static constexpr Index kFirstSteps = 10, kLaterSteps = 30;
    static constexpr Index kEndless = std::numeric_limits<Index>::max();

    // Returns false if it takes more than the steps allowed.
    bool grow_trees(Index allowed) {
      steps_left_ = allowed;
      for (std::vector<Id> wave; !active_.empty(); wave.clear()) {
        wave.swap(active_);
        for (const Id v : wave) {
          nodes_[v].active = false;
          if (nodes_[v].tree == kSource)
            grow<kSource>(v);
          else if (nodes_[v].tree == kSink)
            grow<kSink>(v);
          pacer_.advance();
          if (steps_left_ < 0) return false;
        }
      }
      return true;
    }

    static constexpr Tree other(Tree tree) { return tree == kSource ? kSink : kSource; }
    Tree tree_for(Id v) const {
      return graph_.excess(v) > 0 ? kSource : graph_.excess(v) < 0 ? kSink : kFree;
    }
    bool inside(Id v) const { return std::uint32_t(v - begin_) < std::uint32_t(end_ - begin_); }

    void for_each_arc(Id v, auto&& visit) const {
      for (Id a = graph_.first_arc(v), end = graph_.end_arc(v); a < end; ++a)
        if (const Id u = graph_.head(v, a); inside(u)) visit(a, u);
    }

    // The capacity that tree T needs to have the head of `a` as a child of v, and as its parent.
    template <Tree T>
    Capacity& to_child(Id v, Id a) const {
      return T == kSource ? graph_.residual(v, a)
                          : graph_.residual(graph_.head(v, a), graph_.sister(a));
    }
    template <Tree T>
    Capacity& to_parent(Id v, Id a) const {
      return to_child<other(T)>(v, a);
    }

    void activate(Id v) {
      if (!std::exchange(nodes_[v].active, true)) active_.push_back(v);
    }
    void orphan(Id v) {
      nodes_[v].parent = kOrphan;
      orphans_.push_back(v);
    }
    void count_steps(Index steps) { steps_left_ -= steps, pacer_.advance(steps); }
    void advance_time() {
      if (++time_ != 0) return;
      for (Id v = begin_; v < end_; ++v) nodes_[v].stamp = nodes_[v].depth = 0;
      time_ = 1;
    }

    template <Tree T>
    void grow(Id v) {
      const Node& node = nodes_[v];
      for (Id a = graph_.first_arc(v), end = graph_.end_arc(v); a < end; ++a) {
        const Id u = graph_.head(v, a);
        if (!inside(u)) continue;
        Node& next = nodes_[u];
        while (next.tree == other(T) && to_child<T>(v, a) > 0) {
          augment<T>(v, a);
          if (node.tree != T || steps_left_ < 0) return;
        }
        const bool shortcut =
            next.tree == T && next.stamp <= node.stamp && next.depth > node.depth + 1;
        if ((next.tree != kFree && !shortcut) || to_child<T>(v, a) == 0) continue;
        next = {graph_.sister(a), node.stamp, node.depth + 1, T, next.active};
        if (!shortcut) activate(u);
      }
    }

    // Arc `a` joins v, in tree T, to the other tree.
    template <Tree T>
    void augment(Id v, Id a) {
      const Id u = graph_.head(v, a);
      const Capacity flow = bottleneck<other(T)>(u, bottleneck<T>(v, to_child<T>(v, a)));
      to_child<T>(v, a) -= flow;
      to_parent<T>(v, a) += flow;
      push_to_root<T>(v, flow);
      push_to_root<other(T)>(u, flow);
      advance_time();
      adopt_orphans();
    }

    template <Tree T>
    Capacity bottleneck(Id v, Capacity flow) {
      Index length = 0;
      for (Id a; (a = nodes_[v].parent) != kRoot; v = graph_.head(v, a), ++length)
        flow = std::min(flow, to_parent<T>(v, a));
      count_steps(length);
      return static_cast<Capacity>(std::min<std::int64_t>(flow, std::abs(graph_.excess(v))));
    }

    template <Tree T>
    void push_to_root(Id v, Capacity flow) {
      for (Id a; (a = nodes_[v].parent) != kRoot; v = graph_.head(v, a)) {
        to_child<T>(v, a) += flow;
        if ((to_parent<T>(v, a) -= flow) == 0) orphan(v);
      }
      if ((graph_.excess(v) -= T == kSource ? flow : -flow) == 0) orphan(v);
    }

    // Those nearest a root go first, each followed by the descendants that it leaves.
    void adopt_orphans() {
      for (cut_loose_.swap(orphans_); !cut_loose_.empty(); orphans_.clear()) {
        orphans_.push_back(cut_loose_.back());
        cut_loose_.pop_back();
        for (std::size_t i = 0; i < orphans_.size(); ++i) {
          const Id v = orphans_[i];
          if (nodes_[v].parent != kOrphan) continue;  // It has become a root since.
          nodes_[v].tree == kSource ? adopt<kSource>(v) : adopt<kSink>(v);
        }
      }
    }

    template <Tree T>
    void adopt(Id v) {
      count_steps((graph_.end_arc(v) - graph_.first_arc(v)) / 32);  // Only a hub's arcs matter.
      Id parent = kOrphan;
      std::uint32_t least = kUnrooted;
      for_each_arc(v, [&](Id a, Id u) {
        if (nodes_[u].tree != T || to_parent<T>(v, a) == 0) return;
        if (const std::uint32_t depth = depth_of(u); depth < least) least = depth, parent = a;
      });
      if (parent == kOrphan)
        leave_tree<T>(v);
      else
        nodes_[v] = {parent, time_, least + 1, T, nodes_[v].active};
    }

    template <Tree T>
    void leave_tree(Id v) {
      nodes_[v].tree = kFree;
      nodes_[v].parent = kRoot;
      for_each_arc(v, [&](Id a, Id u) {
        if (nodes_[u].tree != T) return;
        if (to_parent<T>(v, a) > 0) activate(u);
        if (nodes_[u].parent == graph_.sister(a)) orphan(u);
      });
    }

    // Walks up to a root, or to a node seen since the last augmentation, and stamps the way.
    std::uint32_t depth_of(Id v) {
      std::uint32_t steps = 0;
      Id top = v;
      for (; nodes_[top].stamp != time_ && nodes_[top].parent >= 0; ++steps)
        top = graph_.head(top, nodes_[top].parent);
      count_steps(steps + 1);
      if (nodes_[top].parent == kOrphan) return kUnrooted;
      if (nodes_[top].parent == kRoot) nodes_[top].stamp = time_;
      const std::uint32_t depth = nodes_[top].depth + steps;
      for (std::uint32_t d = depth; v != top; v = graph_.head(v, nodes_[v].parent))
        nodes_[v].stamp = time_, nodes_[v].depth = d--;
      return depth;
    }

    static constexpr std::uint32_t kUnrooted = ~0u;
    const Graph graph_;
    Node* const nodes_;
    const Id begin_, end_;
    std::uint32_t time_;
    Index steps_left_ = 0;
    Pacer pacer_;
    std::vector<Id> active_, orphans_, cut_loose_;
  };

  // The blocks depend on the graph alone, so the flow is the same on any number of threads.
  void solve_in_blocks(Context& context) {
    const Index size = graph_.size(),
                smallest = std::max<Index>(1 << 15, 32 * graph_.typical_reach());
    const Index blocks = std::bit_floor<std::uint64_t>(std::clamp<Index>(size / smallest, 1, 64));
    std::vector<std::uint32_t> times(blocks);
    for (Index span = 1; span <= blocks; span *= 2) {
      parallel_for(context, blocks / span, [&](Index group) {
        const Index first = group * span, second = first + span / 2;
        const Index begin = size * first / blocks, end = size * (first + span) / blocks;
        Search search(*this, context, begin, end, std::max(times[first], times[second]));
        if (span == 1) {
          search.plant_roots();
        } else {
          const Index seam = size * second / blocks, reach = graph_.reach();
          search.activate_frontier(std::max(begin, seam - reach), std::min(end, seam + reach));
        }
        times[first] = search.run(context, trees_only_);
      });
    }
    time_ = times[0];
  }

  void repair_trees(Context& context) {
    Search search(*this, context, 0, graph_.size(), time_);
    search.replant(changed_);
    time_ = search.run(context, trees_only_);
  }

  const Graph graph_;
  const Buffer<Node> nodes_;
  std::vector<Id> changed_;
  std::uint32_t time_ = 0;
  bool has_trees_ = false, trees_only_ = true;
};

}  // namespace fastseg
