#include "edges/loose_chains.hpp"

namespace fastseg {
namespace {

EdgeBits::Word bit_of(Point p) { return EdgeBits::Word{1} << p.column % EdgeBits::kWordBits; }

}  // namespace

void clear_outside(EdgeBits& bits, Box kept) {
  for_each_outside(bits.grid, kept, [&](Point p) {
    bits.weak[bits.word_of(p)] &= ~bit_of(p);
    bits.strong[bits.word_of(p)] &= ~bit_of(p);
  });
}

std::vector<LoosePixel> find_loose_chains(Context& context, EdgeBits& bits, Box core) {
  std::vector<LoosePixel> found;
  Index chains = 0;
  Pacer pacer(context);
  const auto take = [&](Point p, Index chain) {
    const Index word = bits.word_of(p);
    if (!(bits.weak[word] & ~bits.strong[word] & bit_of(p))) return false;
    bits.strong[word] |= bit_of(p);
    found.push_back({bits.grid.index(p), chain});
    return true;
  };
  const Box inner = core.grown({-1, -1, -1}), all = bits.grid.box();
  const auto side = [&](Index Point::* axis, Point Box::* end) {
    return (core.*end.*axis == all.*end.*axis ? core : inner).*end.*axis;
  };
  const auto corner = [&](Point Box::* end) {
    return Point{side(&Point::plane, end), side(&Point::row, end), side(&Point::column, end)};
  };
  for_each_outside(bits.grid, {corner(&Box::begin), corner(&Box::end)}, [&](Point start) {
    if (!take(start, chains + 1)) return;
    ++chains;
    for (std::size_t next = found.size() - 1; next < found.size(); ++next, pacer.advance(9)) {
      const Point p = bits.grid.point(found[next].pixel);
      for_each_point(Box{p, p + Point{1, 1, 1}}.grown({1, 1, 1}) & core,
                     [&](Point other) { take(other, chains); });
    }
  });
  return found;
}

}  // namespace fastseg
