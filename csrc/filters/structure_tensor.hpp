// The sum of the outer products of several channels' gradients.
#pragma once

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

struct Direction {
  Floats down, right, deep;

  Direction times(Floats factor) const { return {down * factor, right * factor, deep * factor}; }
};

inline Floats dot(Direction a, Direction b) {
  return fma(a.down, b.down, fma(a.right, b.right, a.deep * b.deep));
}

template <int Axes>
class StructureTensor {
 public:
  void add(Direction g) {
    down2_ = fma(g.down, g.down, down2_);
    right2_ = fma(g.right, g.right, right2_);
    down_right_ = fma(g.down, g.right, down_right_);
    if (Axes == 2) return;
    deep2_ = fma(g.deep, g.deep, deep2_);
    down_deep_ = fma(g.down, g.deep, down_deep_);
    right_deep_ = fma(g.right, g.deep, right_deep_);
  }

  Floats trace() const { return Axes == 2 ? down2_ + right2_ : down2_ + right2_ + deep2_; }

  // Returns the largest eigenvalue, and writes its eigenvector, of any length and either sign.
  Floats principal(Direction& out) const {
    if constexpr (Axes == 2) {
      const Floats half_gap = (right2_ - down2_) * 0.5f;
      const Floats root = sqrt(fma(half_gap, half_gap, down_right_ * down_right_));
      out.down = half_gap >= 0 ? down_right_ : root - half_gap;
      out.right = half_gap >= 0 ? root + half_gap : down_right_;
      out.right = root > 0 ? out.right : splat(1.f);  // All directions are then alike.
      return fma(trace(), splat(0.5f), root);
    } else {
      // In the 1024th power, the other eigenvalues have vanished or are within 0.1% of it.
      StructureTensor power = *this;
      for (int i = 0; i < 10; ++i) power = power.squared_with_unit_trace();
      const auto [down, right, deep] = power.columns();
      const Ints is_down = down.down >= max(right.right, deep.deep),
                 is_right = right.right >= deep.deep;
      for (const auto part : {&Direction::down, &Direction::right, &Direction::deep})
        out.*part = is_down ? down.*part : is_right ? right.*part : deep.*part;
      const auto [first, second, third] = columns();
      const Direction image{dot(first, out), dot(second, out), dot(third, out)};
      return max(dot(image, out) / dot(out, out), Floats{});
    }
  }

 private:
  struct Columns {
    Direction down, right, deep;
  };
  Columns columns() const {
    return {{down2_, down_right_, down_deep_},
            {down_right_, right2_, right_deep_},
            {down_deep_, right_deep_, deep2_}};
  }

  StructureTensor squared_with_unit_trace() const {
    const Floats scale = 1.f / max(trace(), splat(1e-37f));
    const auto [down, right, deep] = columns();
    StructureTensor square;
    for (const Direction& column : {down, right, deep}) square.add(column.times(scale));
    return square;
  }

  Floats down2_{}, right2_{}, deep2_{}, down_right_{}, down_deep_{}, right_deep_{};
};

FASTSEG_SIMD_END
