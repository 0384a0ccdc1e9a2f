// Matching the boundaries of one image with people's, by the protocol of Martin, Fowlkes and Malik
// (2004).
#pragma once

#include <cstdint>

#include "core/context.hpp"

namespace fastseg {

struct MatchCounts {
  Index recalled;  // People's pixels that were matched, summed over the people.
  Index precise;   // Thinned pixels that were matched with anyone's.
  Index found;     // Thinned pixels.
};

// Writes counts[i] for the pixels whose level is at least cuts[i]. `truths` holds `people` images
// of bytes. Pixels match one to one, at most `reach` apart, as many and then as near as they can.
void match_boundaries(Context& context, Grid grid, const std::uint16_t* levels,
                      const std::uint8_t* truths, Index people, double reach,
                      const std::uint16_t* cuts, Index cut_count, MatchCounts* counts);

}  // namespace fastseg
