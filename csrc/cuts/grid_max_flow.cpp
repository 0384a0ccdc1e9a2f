#include "cuts/grid_max_flow.hpp"

#include <limits>
#include <optional>

#include "cuts/boykov_kolmogorov.hpp"
#include "cuts/push_relabel.hpp"

namespace fastseg {
namespace {

template <class Capacity>
class GridSolver final : public FlowSolver {
 public:
  GridSolver(Context& context, const GridCapacities& problem)
      : network_(context, problem.source.grid, problem.neighbors) {
    if (problem.boykov_kolmogorov) trees_.emplace(ImplicitGraph<Capacity>{network_});
    fill_flow_grid<Capacity>(context, problem, network_);
  }

  void solve(Context& context, std::uint8_t* source_side) override {
    if (!trees_) return push_relabel<Capacity>(context, network_, source_side);
    trees_->solve(context, true);
    parallel_for(context, light_bands(network_.grid), [&](Box box) {
      for_each_point(box, [&](Point p) {
        source_side[network_.grid.index(p)] =
            trees_->on_source_side(static_cast<std::int32_t>(network_.node(p)));
      });
    });
  }

 private:
  void add_excess(Index pixel, std::int64_t amount) override {
    const Index node = network_.node(network_.grid.point(pixel));
    network_.excess[node] += static_cast<Capacity>(amount);
    if (trees_) trees_->excess_changed(static_cast<std::int32_t>(node));
  }

  FlowGrid<Capacity> network_;
  std::optional<BoykovKolmogorov<ImplicitGraph<Capacity>>> trees_;
};

}  // namespace

std::unique_ptr<FlowSolver> make_grid_solver(Context& context, const GridCapacities& problem) {
  // A node holds at most its terminal capacity and all that its arcs bring, which is no more again.
  if (problem.rounding.terminal_limit <= std::numeric_limits<std::int32_t>::max() / 2)
    return std::make_unique<GridSolver<std::int32_t>>(context, problem);
  return std::make_unique<GridSolver<std::int64_t>>(context, problem);
}

}  // namespace fastseg
