// A breadth-first walk over some of the steps, which writes direction codes.
#pragma once

#include <bit>
#include <cstdint>
#include <vector>

#include "core/context.hpp"
#include "paths/step_model.hpp"

namespace fastseg {

// Each pixel that it takes points along a way back with the fewest steps, and of those the
// shortest.
template <class Model>
class TightWalk {
 public:
  struct Entry {
    Point point;
    Index index;
    double length;
    std::uint8_t direction;
  };

  TightWalk(Context& context, const Model& model, std::uint8_t* directions)
      : model_(model), directions_(directions), pacer_(context) {}

  void start_at(Index pixel) { level_.push_back({model_.grid.point(pixel), pixel, 0, 0}); }

  // Goes no further from some pixels of the current level.
  void drop(auto&& is_dropped) { std::erase_if(level_, is_dropped); }

  // Takes the next level: the pixels for which wanted(from, to, the step's cost) holds, along steps
  // from this level or, if `Inward`, against steps to it. Returns them.
  template <bool Inward, class Wanted>
  const std::vector<Entry>& advance(Wanted wanted) {
    next_.clear();
    places_.assign(std::bit_ceil(4 * level_.size() + 2 * Model::kNeighbors), kFree);
    for (const Entry& from : level_) {
      pacer_.advance();
      if (2 * (next_.size() + Model::kNeighbors) > places_.size()) grow_table();
      model_.template for_each_step<Inward>(
          from.point, from.index,
          [&](int k, double step) {
            return wanted(from.index, from.index + model_.offsets[k], step);
          },
          [&](int k, double) {
            const Step& step = model_.steps[k];
            const Entry to{from.point + step.offset, from.index + model_.offsets[k],
                           from.length + step.length, static_cast<std::uint8_t>(opposite(k) + 1)};
            std::uint32_t& place = place_of(to.index);
            if (place == kFree) {
              place = static_cast<std::uint32_t>(next_.size());
              next_.push_back(to);
            } else if (to.length < next_[place].length) {
              next_[place] = to;
            }
          });
    }
    level_.swap(next_);
    for (const Entry& entry : level_) directions_[entry.index] = entry.direction;
    return level_;
  }

 private:
  static constexpr std::uint32_t kFree = ~0u;

  std::uint32_t& place_of(Index pixel) {
    for (std::size_t slot = pixel * 0x9e3779b97f4a7c15u >> 32;; ++slot) {
      std::uint32_t& place = places_[slot & (places_.size() - 1)];
      if (place == kFree || next_[place].index == pixel) return place;
    }
  }

  void grow_table() {
    places_.assign(2 * places_.size(), kFree);
    for (std::uint32_t place = 0; place < next_.size(); ++place)
      place_of(next_[place].index) = place;
  }

  const Model& model_;
  std::uint8_t* directions_;
  Pacer pacer_;
  std::vector<Entry> level_, next_;
  std::vector<std::uint32_t> places_;  // A hash table of the next level's pixels.
};

}  // namespace fastseg
