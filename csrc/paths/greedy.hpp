// A walk that never looks back.
#pragma once

#include "paths/backtracking.hpp"

namespace fastseg {

// Always takes the cheapest of the steps that bring it nearer to the goal, and of equal ones the
// one that brings it nearest. If there is none, the route ends there with an infinite cost.
inline Route walk_greedily(Context& context, const CostMap& map, Index start, Index goal) {
  Route route{{start}, 0};
  with_step_model(map, [&](const auto& model) {
    const auto left_from = [&, end = map.grid.point(goal)](Point p) {
      return map.spacing.length(end - p);
    };
    for (Pacer pacer(context); route.pixels.back() != goal; pacer.advance(16), ++route.effort) {
      const Index i = route.pixels.back();
      const Point p = map.grid.point(i);
      std::tuple best{kInfinity, 0., 0};
      model.for_each_step(
          p, i, [](int, double step) { return step < kInfinity; },
          [&](int k, double step) {
            if (const double left = left_from(p + model.steps[k].offset); left < left_from(p))
              best = std::min(best, {step, left, k});
          });
      if ((route.cost += std::get<0>(best)) == kInfinity) return;
      route.pixels.push_back(i + model.offsets[std::get<2>(best)]);
    }
  });
  return route;
}

}  // namespace fastseg
