#include "metrics/thinning.hpp"

#include <array>

namespace fastseg {
namespace {

using Word = std::uint64_t;

Word at_least_two(Word a, Word b, Word c, Word d) {
  return ((a | b) & (c | d)) | (a & b) | (c & d);
}

// The pixels that can go without breaking or shortening a line, on one of two opposite sides.
// x holds their neighbours, anticlockwise from that side.
Word removable(const std::array<Word, 8>& x) {
  std::array<Word, 4> starts, early, late;
  for (int i = 0; i < 4; ++i) {
    early[i] = x[2 * i] | x[2 * i + 1], late[i] = x[2 * i + 1] | x[(2 * i + 2) % 8];
    starts[i] = ~x[2 * i] & late[i];
  }
  const auto several = [](const auto& w) { return at_least_two(w[0], w[1], w[2], w[3]); };
  const auto all = [](const auto& w) { return w[0] & w[1] & w[2] & w[3]; };
  const Word is_simple = (starts[0] | starts[1] | starts[2] | starts[3]) & ~several(starts);
  const Word is_no_end = several(early) & several(late) & ~(all(early) & all(late));
  return is_simple & is_no_end & ~((x[1] | x[2] | ~x[7]) & x[0]);
}

}  // namespace

void thin(Context& context, BitImage& image) {
  const Index stride = image.stride;
  std::vector<Word> before;
  for (int side = 0, idle = 0; idle < 2; side ^= 1, context.checkpoint()) {
    before = image.words;
    const auto east = [&](Index i) { return before[i] >> 1 | before[i + 1] << 63; };
    const auto west = [&](Index i) { return before[i] << 1 | before[i - 1] >> 63; };
    for (Index i = image.word_of(0, 0); i < image.word_of(image.rows, 0); ++i) {
      const Index up = i - stride, down = i + stride;
      if (!before[i]) continue;
      image.words[i] &= ~(side == 0 ? removable({east(i), east(up), before[up], west(up), west(i),
                                                 west(down), before[down], east(down)})
                                    : removable({west(i), west(down), before[down], east(down),
                                                 east(i), east(up), before[up], west(up)}));
    }
    idle = image.words == before ? idle + 1 : 0;
  }
}

}  // namespace fastseg
