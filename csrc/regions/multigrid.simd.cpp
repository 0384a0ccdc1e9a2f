#include "regions/multigrid.hpp"

#include <vector>

#include "core/buffer.hpp"
#include "regions/coarsening.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

constexpr Index kWidth = 8;  // Vectors are taken so many at a time: a cache line a node.
constexpr Index kParts = kWidth / kLanesOf<double>;
constexpr double kDamping = 0.8;
// Steps between groups have about twice the energy of the slope that they stand for.
constexpr double kOvercorrection = 1.7;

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

class Cycle {
 public:
  Cycle(Context& context, std::span<const GraphLevel> levels, double shift)
      : context_(context), shift_(shift) {
    for (std::size_t depth = 0; depth < levels.size(); ++depth) {
      const auto& [graph, groups] = levels[depth];
      const Index n = graph.nodes, coarse = groups ? levels[depth + 1].graph.nodes : 0;
      const Level& level = levels_.emplace_back(
          Level{graph, groups, Members(groups, groups ? n : 0, coarse), Buffer<double>(n),
                Buffer<Values>(n), Buffer<Values>(n), Buffer<Values>(n)});
      level.graph.parallel_nodes(context, [&](Index node) {
        double diagonal = shift * level.graph.volumes[node];
        level.graph.for_each_edge(node, [&](Index, double weight) { diagonal += weight; });
        level.steps[node] = kDamping / diagonal;
      });
    }
  }

  Values* right_side() const { return levels_[0].right.data(); }

  const Values* solve(std::size_t depth = 0) {
    Level& level = levels_[depth];
    level.graph.parallel_nodes(context_, [&](Index node) {
      level.x[node] = Values{}.plus(level.steps[node], level.right[node]);
    });
    if (!level.groups) return level.x.data();
    relax(level);
    const Level& coarse = levels_[depth + 1];
    // A second visit pays where the levels shrink fast enough to keep the cycle linear.
    const bool twice =
        depth > 0 && 2.2 * coarse.graph.nodes < level.graph.nodes &&
        2.2 * coarse.graph.starts[coarse.graph.nodes] < level.graph.starts[level.graph.nodes];
    // With a single visit, the overshoot would compound from level to level.
    const double gain = twice || depth == 0 ? kOvercorrection : 1;
    for (int visit = 0; visit <= twice; ++visit) {
      parallel_for(context_, level.graph.runs(coarse.graph.nodes), [&](Box run) {
        for (Index group = run.begin.column; group < run.end.column; ++group) {
          Values sum{};
          level.members.for_each(group,
                                 [&](Index node) { sum = sum.plus(1, residual(level, node)); });
          coarse.right[group] = sum;
        }
      });
      const Values* correction = solve(depth + 1);
      level.graph.parallel_nodes(context_, [&](Index node) {
        level.x[node] = level.x[node].plus(gain, correction[level.groups[node]]);
      });
      relax(level), relax(level);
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
  void relax(Level& level) const {
    level.graph.parallel_nodes(context_, [&](Index node) {
      level.spare[node] = level.x[node].plus(level.steps[node], residual(level, node));
    });
    std::swap(level.x, level.spare);
  }

  Context& context_;
  const double shift_;
  std::vector<Level> levels_;
};

// For each kWidth vectors: scales them into `staged`, runs prepare(), and scales result(node) out.
void in_batches(Context& context, const WeightedGraph& graph, Index width, bool divides,
                const double* in, Values* staged, auto prepare, auto result, double* out) {
  const auto scaled = [&](Index node, const Values& values) {
    const double root = std::sqrt(graph.volumes[node]);
    return Values{}.plus(divides ? 1 / root : root, values);
  };
  for (Index first = 0; first < width; first += kWidth) {
    const std::size_t bytes = std::min(kWidth, width - first) * sizeof(double);
    graph.parallel_nodes(context, [&](Index node) {
      Values values{};
      std::memcpy(&values, in + node * width + first, bytes);
      staged[node] = scaled(node, values);
    });
    prepare();
    graph.parallel_nodes(context, [&](Index node) {
      const Values values = scaled(node, result(node));
      std::memcpy(out + node * width + first, &values, bytes);
    });
  }
}

}  // namespace

void apply_laplacian(Context& context, const WeightedGraph& graph, Index width, const double* in,
                     double* out) {
  const Buffer<Values> x(graph.nodes);
  in_batches(
      context, graph, width, true, in, x.data(), [] {},
      [&](Index node) { return laplacian_at(graph, x.data(), node); }, out);
}

void invert_laplacian(Context& context, std::span<const GraphLevel> levels, double shift,
                      Index width, const double* in, double* out) {
  Cycle cycle(context, levels, shift);
  const Values* x = nullptr;
  in_batches(
      context, levels[0].graph, width, false, in, cycle.right_side(), [&] { x = cycle.solve(); },
      [&](Index node) { return x[node]; }, out);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(apply_laplacian);
FASTSEG_PROVIDE(invert_laplacian);
