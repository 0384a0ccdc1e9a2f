#include "filters/row_loader.hpp"

#include <algorithm>

#include "core/simd.hpp"
#include "filters/color.hpp"

FASTSEG_SIMD_BEGIN
namespace {

template <class T>
void convert(const ImageView& image, const std::uint8_t* from, Index step, Index count,
             float* __restrict out) {
  const double offset = image.offset, scale = image.scale;
  const auto narrow_scale = static_cast<float>(scale);
  with_constant<sizeof(T)>(step, [&](auto bytes) {
    if (sizeof(T) == 8 || offset != 0 || !std::isnormal(narrow_scale)) {
      for (Index i = 0; i < count; ++i)
        out[i] = static_cast<float>((read<T>(from + i * bytes) - offset) * scale);
      return;
    }
    Index i = 0;
    if (std::is_same_v<T, std::uint8_t> && bytes == 1 && count >= kLanes) {
      for (; i + kLanes < count; i += kLanes) store(out + i, widen(from + i) * narrow_scale);
      store(out + count - kLanes, widen(from + count - kLanes) * narrow_scale);
      return;
    }
    for (; i < count; ++i) out[i] = static_cast<float>(read<T>(from + i * bytes)) * narrow_scale;
  });
}

// Interleaved pixels are converted as one run and then dealt out, which keeps both steps in
// vectors.
template <class T, Index PerPixel>
void convert_interleaved(const ImageView& image, Point start, Index count, float* __restrict out,
                         Index stride) {
  constexpr Index kChunk = 256;
  alignas(64) float mixed[(kChunk + 1) * PerPixel];
  const Index channels = image.channels();
  for (Index first = 0; first < count; first += kChunk) {
    const Index n = std::min(kChunk, count - first);
    const std::uint8_t* from = image.pixels.at(start + Point{0, 0, first});
    convert<T>(image, from, sizeof(T), (n - 1) * PerPixel + channels, mixed);
    for (Index i = 0; i < n; i += kLanes)
      for_each_constant<PerPixel>([&](auto c) {
        if (c < channels)
          store(out + c * stride + first + i, every_nth<PerPixel, c>(mixed + i * PerPixel));
      });
  }
}

template <class T>
void convert_channels(const ImageView& image, Point start, Index count, float* out, Index stride) {
  const ArrayView& pixels = image.pixels;
  const Index size = sizeof(T), step = pixels.strides.column;
  if (pixels.channel_stride == size && pixels.channels == 3 && step == 3 * size)
    return convert_interleaved<T, 3>(image, start, count, out, stride);
  if (pixels.channel_stride == size && pixels.channels <= 4 && step == 4 * size)
    return convert_interleaved<T, 4>(image, start, count, out, stride);
  for (Index c = 0; c < pixels.channels; ++c)
    convert<T>(image, pixels.at(start, c), step, count, out + c * stride);
}

void convert_color(const ImageView& image, Index count, float* out, Index stride) {
  if (image.color == ColorSpace::lab)
    convert_srgb<ColorSpace::lab>(out, count, stride, image.chroma);
  else
    convert_srgb<ColorSpace::luv>(out, count, stride, image.chroma);
  for (Index c = 3; c < image.channels(); ++c)
    for (Index i = 0; i < count; i += kLanes)
      store(out + c * stride + i, load(out + c * stride + i) * 100.f);
}

void apply_mask(const ImageView& image, Point start, Index count, float* out, Index stride,
                float missing) {
  const std::uint8_t* __restrict valid = image.mask.at(start);
  const Index step = image.mask.strides.column, whole = step == 1 ? count / kLanes * kLanes : 0;
  for (Index c = 0; c < image.channels(); ++c, out += stride) {
    for (Index i = 0; i < whole; i += kLanes)
      store(out + i, widen(valid + i) > 0 ? load(out + i) : splat(missing));
    for (Index i = whole; i < count; ++i) out[i] = valid[i * step] ? out[i] : missing;
  }
}

}  // namespace

void load_row(const ImageView& image, Point start, Index count, float* out, Index stride,
              float missing) {
  with_element_type(image.pixels,
                    [&]<class T>(T) { convert_channels<T>(image, start, count, out, stride); });
  if (image.color != ColorSpace::raw) convert_color(image, count, out, stride);
  if (image.mask) apply_mask(image, start, count, out, stride, missing);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(load_row);
