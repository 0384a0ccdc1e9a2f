#include "cuts/region_discharge.hpp"

#include <algorithm>
#include <map>
#include <vector>

#include "cuts/boykov_kolmogorov.hpp"
#include "cuts/push_relabel.hpp"

namespace fastseg {
namespace {

// The state as a network that the solvers take, with the arcs that leave the core set aside. Else
// flow could take a way around through the rim.
template <class Capacity>
class Region {
 public:
  Region(Context& context, const RegionState& state)
      : network(context, state.window, state.neighbors), state_(state) {}

  void load() {
    for_each_row_of_planes(
        [](Capacity* kept, Capacity* own, Index n) { std::copy_n(kept, n, own); });
  }

  void store() {
    for (const auto& [residual, amount] : aside_) *residual += amount;
    for_each_row_of_planes(
        [](Capacity* kept, Capacity* own, Index n) { std::copy_n(own, n, kept); });
  }

  void set_aside(Capacity& residual) { aside_.emplace_back(&residual, std::exchange(residual, 0)); }

  // Calls visit(pixel) for each of the rim.
  void for_each_outside(auto visit) const {
    fastseg::for_each_outside(state_.window, state_.core, visit);
  }

  // Calls visit(the arc from p, the arc back, whether it leads into the core).
  void for_each_arc(Point p, auto visit) {
    const Index node = network.node(p);
    for (int k = 0; k < network.arcs; ++k)
      visit(network.residual[k][node], network.residual[opposite(k)][node + network.offsets[k]],
            state_.core.contains(p + neighbor_offset(network.arcs, k)));
  }

  FlowGrid<Capacity> network;

 private:
  void for_each_row_of_planes(auto copy) {
    const Grid grid = state_.window;
    for (int k = -1; k < network.arcs; ++k) {
      Capacity* kept = static_cast<Capacity*>(state_.planes) + (k + 1) * grid.size();
      Capacity* own = k < 0 ? network.excess : network.residual[k];
      for_each_row(grid.box(), [&](Point p) {
        copy(kept + grid.index(p), own + network.node(p), grid.columns);
      });
    }
  }

  const RegionState state_;
  std::vector<std::pair<Capacity*, Capacity>> aside_;
};

template <class Capacity>
void start(Context& context, const GridCapacities& problem, const RegionState& state,
           std::int32_t* levels) {
  Region<Capacity> region(context, state);
  fill_flow_grid<Capacity>(context, problem, region.network);
  region.for_each_outside([&](Point p) {
    region.network.excess[region.network.node(p)] = 0;
    region.for_each_arc(p, [&](Capacity& inward, Capacity& outward, bool meets_core) {
      meets_core ? (region.set_aside(inward), region.set_aside(outward)) : void(inward = 0);
    });
  });
  const Buffer<std::uint8_t> reached(state.window.size());
  push_relabel<Capacity>(context, region.network, reached.data());
  for (Index i = 0; i < state.window.size(); ++i) levels[i] = !reached[i];
  region.store();
}

// Only augmenting paths will do here. Push-relabel would strand flow from the rim in the core.
template <class Capacity>
void discharge(Context& context, const RegionState& state, std::int32_t* levels) {
  Region<Capacity> region(context, state);
  const FlowGrid<Capacity>& network = region.network;
  region.load();
  std::map<std::int32_t, std::vector<Point>> givers{{0, {}}};  // By the level that they give.
  region.for_each_outside([&](Point p) {
    region.for_each_arc(p, [&](Capacity&, Capacity& outward, bool meets_core) {
      if (meets_core) region.set_aside(outward);
    });
    if (const std::int32_t level = levels[state.window.index(p)]; level != kCutOff)
      givers[level + 1].push_back(p);
  });

  for_each_point(state.core, [&](Point p) { levels[state.window.index(p)] = kCutOff; });
  BoykovKolmogorov trees(ImplicitGraph<Capacity>{network});
  for (const auto& [level, pixels] : givers) {
    for (const Point p : pixels) {
      Capacity& excess = network.excess[network.node(p)];
      region.for_each_arc(p, [&](Capacity& inward, Capacity&, bool) { excess += inward; });
      ++excess;  // So it never runs dry.
      trees.excess_changed(static_cast<std::int32_t>(network.node(p)));
    }
    trees.solve(context, true);
    for_each_row(state.core, [&, level = level](Point p) {
      std::int32_t* row = levels + state.window.index(p);
      const auto node = static_cast<std::int32_t>(network.node(p));
      for (std::int32_t x = 0; x < state.core.extent().column; ++x)
        row[x] = std::min(row[x], trees.on_source_side(node + x) ? level : kCutOff);
    });
  }
  region.for_each_outside([&](Point p) { network.excess[network.node(p)] = 0; });
  region.store();
}

}  // namespace

void start_region(Context& context, const GridCapacities& problem, const RegionState& state,
                  std::int32_t* levels) {
  (state.is_wide ? start<std::int64_t> : start<std::int32_t>)(context, problem, state, levels);
}

void discharge_region(Context& context, const RegionState& state, std::int32_t* levels) {
  (state.is_wide ? discharge<std::int64_t> : discharge<std::int32_t>)(context, state, levels);
}

}  // namespace fastseg
