// The cheapest one-to-one assignment in a sparse table, by shortest augmenting paths (Jonker and
// Volgenant 1987).
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.hpp"

namespace fastseg {

struct Offer {
  std::int32_t column, cost;
};

struct OfferTable {
  std::vector<Offer> offers;
  std::vector<Index> ends{0};  // Row r has the offers from ends[r] to ends[r + 1].
};

// A row that gets no column costs `unmatched_cost`. Returns each column's row, or -1.
std::vector<std::int32_t> assign(Context& context, const OfferTable& table, Index columns,
                                 std::int64_t unmatched_cost);

}  // namespace fastseg
