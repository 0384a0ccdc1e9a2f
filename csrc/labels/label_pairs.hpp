// Sparse tables over pairs of labels.
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.hpp"

namespace fastseg {

struct LabelPair {
  std::int32_t first, second;
  double amount;
};

// One entry for each pair in the parts, with the sum of its amounts, sorted. Labels are from 0 and
// below the counts.
std::vector<LabelPair> sum_by_pair(Context& context,
                                   const std::vector<std::vector<LabelPair>>& parts,
                                   Index first_count, Index second_count);

// The contingency table of two label maps: how many pixels have each pair. Negative labels are left
// out.
std::vector<LabelPair> count_overlaps(Context& context, const std::int32_t* first,
                                      const std::int32_t* second, Index size, Index first_count,
                                      Index second_count);

}  // namespace fastseg
