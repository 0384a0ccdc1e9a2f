#include "cuts/max_flow.hpp"

#include <limits>

#include "cuts/flow_graph.hpp"

namespace fastseg {
namespace {

// Calls visit(i, first[i], second[i]) with the values as Numbers, a short run at a time.
template <class Number>
void for_each_pair(const ArrayView& first, const ArrayView& second, Index begin, Index end,
                   auto&& visit) {
  constexpr Index kRun = 512;
  Number values[2][kRun];
  for (; begin < end; begin += kRun) {
    const Index count = std::min(kRun, end - begin);
    for (int which = 0; const ArrayView* array : {&first, &second})
      with_element_type(*array, [&, out = values[which++]]<class T>(T) {
        const std::uint8_t* from = array->at({0, 0, begin});
        for (Index i = 0, step = array->strides.column; i < count; ++i)
          out[i] = static_cast<Number>(read<T>(from + i * step));
      });
    for (Index i = 0; i < count; ++i) visit(begin + i, values[0][i], values[1][i]);
  }
}

void parallel_pairs(Context& context, const Rounding& rounding, const ArrayView& first,
                    const ArrayView& second, Index count, auto visit) {
  parallel_runs(context, count, [&](Index begin, Index end) {
    with_number_type(rounding, [&]<class Number>(Number) {
      for_each_pair<Number>(first, second, begin, end, visit);
    });
  });
}

template <class Capacity>
class GraphSolver final : public FlowSolver {
 public:
  GraphSolver(Context& context, const GraphCapacities& problem)
      : network(*problem.graph), trees_only_(problem.boykov_kolmogorov) {
    const Rounding rounding = problem.rounding;
    parallel_pairs(context, rounding, problem.source, problem.sink, network.graph.nodes,
                   [=, this](Index v, auto source, auto sink) {
                     network.excess[v] = rounding.terminal<std::int64_t>(source, sink);
                   });
    parallel_pairs(context, rounding, problem.forward, problem.backward, network.graph.edges,
                   [=, this](Index edge, auto forward, auto backward) {
                     network.set_edge(edge, rounding.arc<Capacity>(forward),
                                      rounding.arc<Capacity>(backward));
                   });
  }

  void solve(Context& context, std::uint8_t* source_side) override {
    network.solve(context, trees_only_, source_side);
  }

  FlowGraph<Capacity> network;

 private:
  void add_excess(Index node, std::int64_t amount) override {
    network.excess[node] += amount;
    network.excess_changed(node);
  }

  const bool trees_only_;
};

// Calls visit(Capacity{}) with a type that holds an edge's capacities in both directions together.
decltype(auto) with_capacity_type(const Rounding& rounding, auto&& visit) {
  return rounding.arc_limit <= std::numeric_limits<std::int32_t>::max() / 2 ? visit(std::int32_t{})
                                                                            : visit(std::int64_t{});
}

}  // namespace

std::unique_ptr<FlowSolver> make_graph_solver(Context& context, const GraphCapacities& problem) {
  return with_capacity_type(problem.rounding,
                            [&]<class Capacity>(Capacity) -> std::unique_ptr<FlowSolver> {
                              return std::make_unique<GraphSolver<Capacity>>(context, problem);
                            });
}

CutValue graph_cut_value(Context& context, const GraphCapacities& problem,
                         const std::uint8_t* source_side) {
  const Graph& graph = *problem.graph;
  return with_number_type(problem.rounding, [&]<class Number>(Number) {
    CutValue total = sum_cut_value(context, {1, 1, graph.nodes}, [&](Box run) {
      CutValue part;
      for_each_pair<Number>(
          problem.source, problem.sink, run.begin.column, run.end.column,
          [&](Index v, Number source, Number sink) { part.add(source_side[v] ? sink : source); });
      return part;
    });
    if (graph.edges == 0) return total;
    total.add(sum_cut_value(context, {1, 1, graph.edges}, [&](Box run) {
      CutValue part;
      for (Index e = run.begin.column; e < run.end.column; ++e)
        if (const bool forward = source_side[graph.tail(e)]; forward != source_side[graph.head(e)])
          part.add(read_number<Number>(forward ? problem.forward : problem.backward, {0, 0, e}));
      return part;
    }));
    return total;
  });
}

void read_edge_flows(Context& context, const GraphCapacities& problem, const FlowSolver& solver,
                     std::int64_t* flows) {
  const Rounding rounding = problem.rounding;
  with_capacity_type(rounding, [&]<class Capacity>(Capacity) {
    const auto& network = dynamic_cast<const GraphSolver<Capacity>&>(solver).network;
    parallel_pairs(context, rounding, problem.forward, problem.backward, network.graph.edges,
                   [&](Index edge, auto forward, auto) {
                     flows[edge] = rounding.arc<Capacity>(forward) - network.forward_residual(edge);
                   });
  });
}

}  // namespace fastseg
