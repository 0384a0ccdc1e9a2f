// Exact quantiles of a sample, at the cost of about two passes over it.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <span>
#include <vector>

namespace fastseg {

// `values` are not negative, and outlive this object.
class OrderStatistics {
 public:
  explicit OrderStatistics(std::span<const float> values) : values_(values) {
    for (const float value : values) ++counts_[bin_of(value)];
  }

  // The value with `fraction` of the others below it, or 0 if there are none.
  float quantile(double fraction) const {
    if (values_.empty()) return 0;
    auto rank = static_cast<std::size_t>(fraction * (values_.size() - 1));
    unsigned bin = 0;
    while (rank >= counts_[bin]) rank -= counts_[bin++];
    std::vector<float> members(counts_[bin] + 1);
    std::size_t count = 0;
    for (const float value : values_) {
      members[count] = value;
      count += bin_of(value) == bin;
    }
    std::nth_element(members.begin(), members.begin() + rank, members.end() - 1);
    return members[rank];
  }

 private:
  // Non-negative floats sort as their bits do. This makes eight bins an octave.
  static unsigned bin_of(float value) { return std::bit_cast<std::uint32_t>(value) << 1 >> 21; }

  std::span<const float> values_;
  std::array<std::uint32_t, 2048> counts_{};
};

}  // namespace fastseg
