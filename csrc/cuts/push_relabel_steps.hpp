// The two steps of push-relabel, on one vector of nodes in a row. Neither branches on a lane.
#pragma once

#include <array>
#include <cstdint>
#include <limits>

#include "core/neighborhood.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

// A vector's first node, and its flag: non-zero where a step has something to do.
struct Cursor {
  Index node;
  std::int8_t* flag;
};

// A node's label is a lower bound on the number of arcs from it to a deficit.
template <class Capacity, int Arcs>
struct PushRelabelSteps {
  using Values = Vector<Capacity>;
  static constexpr Index kWidth = kLanesOf<Capacity>;
  // The label of a node that reaches no deficit. Twice this still fits.
  static constexpr Capacity kCutOff = std::numeric_limits<Capacity>::max() / 2;
  static constexpr int kRight = 0, kLeft = 1;

  std::array<Capacity*, Arcs> residual;
  std::array<Index, Arcs> offsets, flag_offsets;
  Capacity *excess, *labels;

  // Turns every arc around, without moving its capacity.
  void reverse_arcs() {
    const auto before = residual;
    for (int k = 0; k < Arcs; ++k) residual[k] = before[opposite(k)] + offsets[k];
  }

  static unsigned active_bits(Values surplus, Values label) {
    return less_bits(Values{}, surplus) & less_bits(label, splat(kCutOff));
  }

  // Pushes excess down every admissible arc, then relabels.
  [[gnu::always_inline]] void discharge(Cursor at) const {
    const Index v = at.node;
    Values surplus = load(excess + v), label = load(labels + v), lowest = splat(kCutOff);
    const Values height = label < kCutOff ? label : Values{};
    const auto admissible = [&](Values capacity, Values neighbor) {
      return min(neighbor < height ? capacity : Values{}, max(surplus, Values{}));
    };

    for_each_other_row([&](auto k) {
      const Index u = v + offsets[k];
      const Values neighbor = load(labels + u), capacity = load(residual[k] + v);
      const Values flow = admissible(capacity, neighbor);
      lowest = capacity > flow ? min(lowest, neighbor) : lowest;
      const unsigned moved = less_bits(Values{}, flow);
      if (Arcs > 4 && !moved) return;  // With many arcs, most carry nothing.
      surplus -= flow;
      store(residual[k] + v, capacity - flow);
      store(residual[opposite(k)] + u, load(residual[opposite(k)] + u) + flow);
      store(excess + u, load(excess + u) + flow);
      raise_flags<k>(at, moved);
    });

    // Along the row, all but one of the receivers are in this vector.
    Values right = load(residual[kRight] + v), left = load(residual[kLeft] + v);
    const Values label_right = look<1>(label, load(labels + v + kWidth));
    const Values label_left = look<-1>(label, load(labels + v - kWidth));
    const Values to_right = admissible(right, label_right);
    surplus -= to_right;
    const Values to_left = admissible(left, label_left);
    const Values from_left = look<-1>(to_right, Values{}), from_right = look<1>(to_left, Values{});
    surplus += from_left + from_right - to_left;
    right += from_right - to_right;
    left += from_left - to_left;
    hand_over<kRight>(at, to_right);
    hand_over<kLeft>(at, to_left);

    lowest = right > 0 ? min(lowest, label_right) : lowest;
    lowest = left > 0 ? min(lowest, label_left) : lowest;
    label = surplus >= 0 ? max(label, min(lowest + 1, splat(kCutOff))) : label;
    store(residual[kRight] + v, right);
    store(residual[kLeft] + v, left);
    store(excess + v, surplus);
    store(labels + v, label);
    *at.flag = active_bits(surplus, label) != 0;
  }

  // Lowers the labels to one more than those of the nodes that they have arcs to.
  [[gnu::always_inline]] void relax(Cursor at) const {
    const Index v = at.node;
    const Values before = load(labels + v);
    const Values right = load(residual[kRight] + v), left = load(residual[kLeft] + v);
    Values label = before;
    const auto follow = [&](Values capacity, Values neighbor) {
      label = capacity > 0 ? min(label, neighbor + 1) : label;
    };
    for_each_other_row(
        [&](auto k) { follow(load(residual[k] + v), load(labels + v + offsets[k])); });
    follow(right, look<1>(before, load(labels + v + kWidth)));
    follow(left, look<-1>(before, load(labels + v - kWidth)));
    *at.flag = 0;
    if (!less_bits(label, before)) return;

    label = min(follow_run<1>(label, right), follow_run<-1>(label, left));
    store(labels + v, label);
    const unsigned lowered = less_bits(label, before);
    at.flag[-1] |= lowered & 1;
    at.flag[1] |= lowered >> (kWidth - 1);
    for_each_other_row([&](auto k) {
      const Index u = v + offsets[k];
      raise_flags<k>(at, less_bits(label + 1, load(labels + u)) &
                             less_bits(Values{}, load(residual[opposite(k)] + u)));
    });
  }

 private:
  static void for_each_other_row(auto&& visit) {
    for_each_constant<Arcs - 2>([&](auto i) { visit(std::integral_constant<int, i + 2>{}); });
  }

  // Flags the vectors that hold the heads of arc K from the given lanes.
  template <int K>
  void raise_flags(Cursor at, unsigned lanes) const {
    constexpr Index kShift = neighbor_offset(Arcs, K).column;
    constexpr unsigned kSpilled = kShift > 0 ? 1u << (kWidth - 1) : kShift < 0;
    std::int8_t* flag = at.flag + flag_offsets[K];
    flag[0] |= (lanes & ~kSpilled) != 0;
    if (kShift != 0) flag[kShift] |= (lanes & kSpilled) != 0;
  }

  // Gives the next vector in the row what this one's outermost lane sent it.
  template <int K>
  void hand_over(Cursor at, Values sent) const {
    constexpr Index kSide = K == kRight ? 1 : -1;
    const Capacity flow = sent[K == kRight ? kWidth - 1 : 0];
    if (flow == 0) return;
    const Index u = at.node + (K == kRight ? kWidth : -1);
    excess[u] += flow;
    residual[opposite(K)][u] += flow;
    at.flag[kSide] = 1;
  }

  // The labels reached along unbroken runs of arcs to one side, doubling the reach at each step.
  template <Index Side>
  static Values follow_run(Values label, Values capacity) {
    Values open = capacity > 0;
    for_each_constant<std::countr_zero(unsigned{kWidth})>([&](auto doubling) {
      constexpr Index kReach = 1 << doubling;
      const Values there = look<Side * kReach>(label, splat(kCutOff)) + Capacity{kReach};
      label = open ? min(label, there) : label;
      open &= look<Side * kReach>(open, Values{});
    });
    return label;
  }
};

FASTSEG_SIMD_END
