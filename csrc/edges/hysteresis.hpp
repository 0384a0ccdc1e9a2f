// Hysteresis on planes of bits: strong pixels spread through the weak ones that they touch.
#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "core/thread_pool.hpp"

namespace fastseg {

// Two bits a pixel, 64 pixels a word, with a frame of empty words around the grid.
class EdgeBits {
 public:
  using Word = std::uint64_t;
  static constexpr Index kWordBits = 64;

  EdgeBits(Context& context, Grid pixels)
      : grid(pixels),
        frame{pixels.planes > 1, 1, 1},
        words{pixels.planes + 2 * frame.plane, pixels.rows + 2,
              ceil_div(pixels.columns, kWordBits) + 2},
        weak(filled<Word>(context, words.size() + kSlack)),
        strong(filled<Word>(context, words.size() + kSlack)) {}

  // The word that holds pixel p.
  Index word_of(Point p) const {
    return words.index(Point{p.plane, p.row, p.column / kWordBits} + frame);
  }

  const Grid grid;
  const Point frame;
  const Grid words;
  const Buffer<Word> weak, strong;  // Every strong pixel is also weak.

 private:
  static constexpr Index kSlack = 16;  // For a last vector.
};

// From contiguous bytes that are 0 or 1.
inline Kernel<void(Context&, const std::uint8_t* weak, const std::uint8_t* strong, EdgeBits& bits)>
    pack_edge_bits;

// Makes each weak pixel strong that is connected to a strong one, diagonals included. Unless
// `edges` is null, writes 1 for those and 0 for the others.
inline Kernel<void(Context&, EdgeBits& bits, std::uint8_t* edges)> hysteresis;

}  // namespace fastseg
