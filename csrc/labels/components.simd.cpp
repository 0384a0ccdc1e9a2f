#include "labels/components.hpp"

#include "labels/pieces.hpp"

FASTSEG_SIMD_BEGIN

void label_similar(Context& context, Grid grid, const float* values, Index channels, float distance,
                   float cell, const ArrayView& mask, std::int32_t* labels) {
  // Until they are painted, the labels are a hash of the pixels' cells, and 0 outside the mask.
  with_constant<1, 3>(channels, [&](auto constant) {
    parallel_for(context, light_bands(grid), [&, per_unit = 1 / cell](Box band) {
      const Index first = grid.index(band.begin), end = first + Grid::of(band.extent()).size();
      for (Index i = first; i < end; ++i) {
        std::uint32_t hash = 0;
        // Adding 1.5 * 2**23 rounds to a whole number.
        for (Index c = 0; c < constant; ++c)
          hash = 1021 * hash +
                 std::bit_cast<std::uint32_t>(values[i * constant + c] * per_unit + 0x1.8p23f);
        labels[i] = std::int32_t(2 * hash + 1);
      }
      for_each_point(mask ? band : Box{},
                     [&](Point p) { labels[grid.index(p)] *= *mask.at(p) != 0; });
    });
  });
  const Pieces pieces(context, grid, [&](Index pixel, Index offset, Index count) {
    alignas(64) float apart[kWordBits]{};
    with_constant<1, 3>(channels, [&](auto constant) {
      const float *own = values + pixel * constant, *other = own + offset * constant;
      for (Index i = 0; i < count; ++i) {
        float sum = 0;
        for (Index c = i * constant; c < (i + 1) * constant; ++c)
          sum += (own[c] - other[c]) * (own[c] - other[c]);
        apart[i] = labels[pixel + i] ? sum : 0;
      }
    });
    std::uint64_t far = 0;
    for (Index i = 0; i < kWordBits; i += kLanes)
      far |= std::uint64_t{less_bits(splat(distance * distance), load(apart + i))} << i;
    return equal_labels(labels)(pixel, offset, count) & ~far;
  });
  std::vector<std::int32_t> numbers(pieces.count());
  for (std::int32_t piece = 0, count = 0; piece < pieces.count(); ++piece)
    numbers[piece] = labels[pieces.first_pixels[piece]] ? ++count : 0;
  pieces.paint(numbers.data(), labels);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(label_similar);
