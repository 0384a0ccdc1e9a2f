#include "paths/turning.hpp"

#include <deque>
#include <numbers>
#include <unordered_map>

#include "paths/heuristic.hpp"
#include "paths/open_list.hpp"

namespace fastseg {
namespace {

double angle_between(const Step& a, const Step& b, Spacing spacing) {
  const auto apart = [&](double sign) {
    const auto along = [&](Index Point::* axis, double step) {
      return (a.offset.*axis / a.length + sign * (b.offset.*axis / b.length)) * step;
    };
    return std::hypot(along(&Point::plane, spacing.plane), along(&Point::row, spacing.row),
                      along(&Point::column, spacing.column));
  };
  return 2 * std::atan2(apart(-1), apart(1));
}

template <class Model>
class TurningSearch {
 public:
  TurningSearch(const Model& model, const CostMap& map, std::span<const Index> waypoints,
                const PixelSet& goals, Turning turning, const SearchRules& rules, double* scratch)
      : model_(model),
        waypoints_(waypoints),
        goals_(goals),
        limits_(waypoints.size() + 1, rules.limit),
        about_turn_(turning.penalty * std::numbers::pi),
        memory_(turning.memory),
        recent_places_(scratch) {
    for (int a = 0; a < kWays; ++a)
      for (int b = 0; b < kWays; ++b)
        turns_[a][b] = turning.penalty * angle_between(model.steps[a], model.steps[b], map.spacing);
    for (const Index waypoint : waypoints)
      heuristics_.emplace_back(map, PixelSet(map.grid, {&waypoint, 1}).box, rules.weight);
    heuristics_.emplace_back(map, goals.box, rules.weight);
    beyond_.resize(heuristics_.size());
    for (Index leg = std::ssize(waypoints) - 1; leg >= 0; --leg)
      beyond_[leg] = ahead(map.grid.point(waypoints[leg]), leg + 1);
  }

  Route run(Context& context, const PixelSet& sources) {
    for (const Index source : sources.pixels)
      for (int k = 0; k < kWays; ++k) reach(model_.grid.point(source), 0, k, 0, kStart);
    const auto is_closed = [&](OpenEntry entry) {
      return places_[entry.node / kWays].closed >> entry.node % kWays & 1;
    };
    Route route;
    for (Pacer pacer(context); const auto entry = open_.pop(is_closed); pacer.advance(4)) {
      Place& place = places_[entry->node / kWays];
      const int way = entry->node % kWays;
      const double here = place.costs[way];
      if (here > limits_[place.leg] || is_outdone(place, way, here)) continue;
      place.closed |= 1u << way, ++route.effort;
      const Point p = model_.grid.point(place.pixel);
      if (place.leg == std::ssize(waypoints_) && goals_.contains(p, place.pixel))
        return {trace(&place, way), here, route.effort};
      if (place.leg < std::ssize(waypoints_) && place.pixel == waypoints_[place.leg]) {
        // No other way of arriving can save more than an about-turn.
        for (Index leg = place.leg; leg >= 0 && limits_[leg] > here + about_turn_; --leg)
          limits_[leg] = here + about_turn_;
        reach(p, place.leg + 1, way, here, kHandOver);
      }
      model_.for_each_step(
          p, place.pixel, [](int, double step) { return step < kInfinity; },
          [&](int k, double step) {
            reach(p + model_.steps[k].offset, place.leg, k, here + turns_[way][k] + step, way);
          });
    }
    return route;
  }

 private:
  static constexpr int kWays = Model::kNeighbors;
  static constexpr std::uint8_t kStart = 254, kHandOver = 255;

  // A pixel on one leg of the journey, with a state for each way of entering it.
  struct Place {
    std::array<double, kWays> costs;
    std::array<std::uint8_t, kWays>
        previous;  // The way of the state before, or kStart or kHandOver.
    std::int32_t pixel, leg;
    std::uint32_t closed;
  };

  double ahead(Point p, Index leg) const {
    return heuristics_[leg].template at<kWays>(p) + beyond_[leg];
  }

  // Angles obey the triangle inequality, so a state that another can turn into for less is useless.
  bool is_outdone(const Place& place, int way, double cost) const {
    double least = kInfinity;
    for (int other = 0; other < kWays; ++other)
      least = std::min(least, place.costs[other] + turns_[way][other]);
    return least < cost;
  }

  Index number_of(Index pixel, Index leg) {
    double& recent = recent_places_[pixel];
    if (recent < kInfinity && places_[Index(recent)].leg == leg) return Index(recent);
    Index number = std::ssize(places_);
    if (!waypoints_.empty())
      number = numbers_.try_emplace(leg * model_.grid.size() + pixel, number).first->second;
    if (number == std::ssize(places_)) {
      // With its entries in the open list and the table.
      if (double(number) * (sizeof(Place) + 80) > memory_) throw std::bad_alloc();
      places_.push_back({{}, {}, std::int32_t(pixel), std::int32_t(leg), 0});
      places_.back().costs.fill(kInfinity);
    }
    recent = double(number);
    return number;
  }

  void reach(Point p, Index leg, int way, double cost, int previous) {
    if (cost > limits_[leg]) return;
    const Index number = number_of(model_.grid.index(p), leg);
    Place& place = places_[number];
    if (cost >= place.costs[way] || place.closed >> way & 1 || is_outdone(place, way, cost)) return;
    place.costs[way] = cost, place.previous[way] = static_cast<std::uint8_t>(previous);
    open_.push(cost + ahead(p, leg), number * kWays + way);
  }

  std::vector<Index> trace(const Place* place, int way) {
    std::vector<Index> pixels{place->pixel};
    for (int previous; (previous = place->previous[way]) != kStart;) {
      if (previous == kHandOver) {
        place = &places_[number_of(place->pixel, place->leg - 1)];
      } else {
        pixels.push_back(place->pixel - model_.offsets[std::exchange(way, previous)]);
        place = &places_[number_of(pixels.back(), place->leg)];
      }
    }
    std::ranges::reverse(pixels);
    return pixels;
  }

  const Model& model_;
  const std::span<const Index> waypoints_;
  const PixelSet& goals_;
  // For each leg: the most that a state may cost, the bound to its end, and the bound from there.
  std::vector<double> limits_;
  std::vector<Heuristic> heuristics_;
  std::vector<double> beyond_;
  const double about_turn_;
  std::array<std::array<double, kWays>, kWays> turns_;
  const double memory_;
  // The number of each pixel's last place; and with several legs, those of all its places.
  double* const recent_places_;
  std::unordered_map<Index, Index> numbers_;
  std::deque<Place> places_;
  OpenList open_;
};

}  // namespace

Route search_with_turns(Context& context, const CostMap& map, const PixelSet& sources,
                        std::span<const Index> waypoints, const PixelSet& goals, Turning turning,
                        const SearchRules& rules, double* scratch) {
  Route route;
  with_step_model(map, [&](const auto& model) {
    route =
        TurningSearch(model, map, waypoints, goals, turning, rules, scratch).run(context, sources);
  });
  return route;
}

}  // namespace fastseg
