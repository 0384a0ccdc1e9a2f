#include "filters/row_loader.hpp"

#include <vector>

namespace fastseg {

void load_points(const ImageView& image, const Index* indices, Index count, float* out) {
  // The points are copied side by side, to be converted a vector at a time.
  const ArrayView& pixels = image.pixels;
  const Index channels = image.channels(), stride = round_up(count, kRowAlignment);
  std::vector<std::uint8_t> gathered(channels * count * pixels.item_size);
  with_element_type(pixels, [&]<class T>(T) {
    for (Index i = 0; i < count; ++i) {
      const Point p = image.grid().point(indices[i]);
      for (Index c = 0; c < channels; ++c)
        std::memcpy(&gathered[(c * count + i) * sizeof(T)], pixels.at(p, c), sizeof(T));
    }
  });
  ImageView row = image;
  row.mask = {};
  row.pixels.data = gathered.data();
  row.pixels.strides = {0, 0, pixels.item_size};
  row.pixels.channel_stride = count * pixels.item_size;

  std::vector<float> planar(channels * stride);
  load_row(row, {}, count, planar.data(), stride, 0);
  for (Index i = 0; i < count; ++i)
    for (Index c = 0; c < channels; ++c) *out++ = planar[c * stride + i];
}

}  // namespace fastseg
