// Thinning to lines one pixel wide (Guo and Hall 1989), 64 pixels at a time.
#pragma once

#include <cstdint>
#include <vector>

#include "core/context.hpp"

namespace fastseg {

// A bit for each pixel of an image, in a frame of empty words.
struct BitImage {
  BitImage(Index row_count, Index column_count)
      : rows(row_count), stride(ceil_div(column_count, 64) + 1), words((rows + 2) * stride + 2) {}

  Index word_of(Index row, Index column) const { return (row + 1) * stride + 1 + column / 64; }

  Index rows, stride;
  std::vector<std::uint64_t> words;
};

void thin(Context& context, BitImage& image);

}  // namespace fastseg
