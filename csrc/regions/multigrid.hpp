// The graph Laplacian D - W on several vectors at once, and an approximate inverse of it.
#pragma once

#include <span>
#include <vector>

#include "core/buffer.hpp"
#include "core/groups.hpp"
#include "regions/coarsening.hpp"
#include "regions/spectral.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

inline constexpr Index kParts = kVectorsAtOnce / kLanesOf<double>;
inline constexpr Index kFewNodes = 300;  // The estimates themselves cover what is coarser.
inline constexpr double kDamping = 0.8;
// Steps between groups have about twice the energy of the slope that they stand for.
inline constexpr double kOvercorrection = 1.7;

// One node's entries of several vectors.
struct Values {
  Doubles parts[kParts];

  // Adds factor * other.
  Values plus(double factor, const Values& other) const {
    Values sum;
    for (Index i = 0; i < kParts; ++i) sum.parts[i] = parts[i] + factor * other.parts[i];
    return sum;
  }
};

// By differences, which loses nothing where the values are nearly constant.
inline Values laplacian_at(const WeightedGraph& graph, const Values* x, Index node) {
  Values sum{};
  const Values own = x[node];
  graph.for_each_edge(
      node, [&](Index other, double weight) { sum = sum.plus(weight, own.plus(-1, x[other])); });
  return sum;
}

// Approximately inverts the Laplacian plus `shift` times the volumes.
class Cycle {
 public:
  Cycle(Context& context, std::span<const GraphLevel> levels, double shift) : shift_(shift) {
    for (std::size_t depth = 0; depth < levels.size(); ++depth) {
      const auto& [graph, groups] = levels[depth];
      const Index n = graph.nodes, coarse = groups ? levels[depth + 1].graph.nodes : 0;
      const Level& level = levels_.emplace_back(
          Level{graph, groups, members_of(groups, groups ? n : 0, coarse), Buffer<double>(n),
                Buffer<Values>(n), Buffer<Values>(n), Buffer<Values>(n)});
      level.graph.parallel_nodes(context, [&](Index node) {
        double diagonal = shift * level.graph.volumes[node];
        level.graph.for_each_edge(node, [&](Index, double weight) { diagonal += weight; });
        level.steps[node] = kDamping / diagonal;
      });
    }
  }

  Values* right_side() const { return levels_[0].right.data(); }

  const Values* solve(Context& context, std::size_t depth = 0) {
    Level& level = levels_[depth];
    level.graph.parallel_nodes(context, [&](Index node) {
      level.x[node] = Values{}.plus(level.steps[node], level.right[node]);
    });
    if (!level.groups) return level.x.data();
    relax(context, level);
    const Level& coarse = levels_[depth + 1];
    // A second visit pays where the levels shrink fast enough to keep the cycle linear.
    const bool twice =
        depth > 0 && level.graph.nodes > kFewNodes &&
        2.2 * coarse.graph.nodes < level.graph.nodes &&
        2.2 * coarse.graph.starts[coarse.graph.nodes] < level.graph.starts[level.graph.nodes];
    // With a single visit, the overshoot would compound from level to level.
    const double gain = twice || depth == 0 ? kOvercorrection : 1;
    for (int visit = 0; visit <= twice; ++visit) {
      parallel_for(context, level.graph.runs(coarse.graph.nodes), [&](Box run) {
        for (Index group = run.begin.column; group < run.end.column; ++group) {
          Values sum{};
          for (const Index node : level.members[group]) sum = sum.plus(1, residual(level, node));
          coarse.right[group] = sum;
        }
      });
      const Values* correction = solve(context, depth + 1);
      level.graph.parallel_nodes(context, [&](Index node) {
        level.x[node] = level.x[node].plus(gain, correction[level.groups[node]]);
      });
      // An odd number of steps would overshoot on tightly bound pairs. With the gain on top, the
      // cycle is then indefinite, and the eigensolver stalls.
      relax(context, level), relax(context, level);
    }
    return level.x.data();
  }

 private:
  struct Level {
    WeightedGraph graph;
    const std::int32_t* groups;
    Members members;
    Buffer<double> steps;
    Buffer<Values> right, x, spare;
  };

  Values residual(const Level& level, Index node) const {
    return level.right[node]
        .plus(-1, laplacian_at(level.graph, level.x.data(), node))
        .plus(-shift_ * level.graph.volumes[node], level.x[node]);
  }

  // Jacobi's step, which unlike Gauss and Seidel's is the same in any order.
  void relax(Context& context, Level& level) const {
    level.graph.parallel_nodes(context, [&](Index node) {
      level.spare[node] = level.x[node].plus(level.steps[node], residual(level, node));
    });
    std::swap(level.x, level.spare);
  }

  const double shift_;
  std::vector<Level> levels_;
};

FASTSEG_SIMD_END
