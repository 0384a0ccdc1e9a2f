// The derivative-of-Gaussian gradient, streamed a row at a time so that it stays in cache.
#pragma once

#include <algorithm>
#include <vector>

#include "core/buffer.hpp"
#include "core/context.hpp"
#include "filters/gaussian.hpp"
#include "filters/row_loader.hpp"

#include "core/simd.hpp"
#include "filters/structure_tensor.hpp"

FASTSEG_SIMD_BEGIN

struct GradientFilter {
  Index radius;
  GaussianTaps deep, vertical, horizontal;

  GradientFilter(double sigma, Spacing spacing)
      : radius(gaussian_radius(sigma)),
        deep(sigma, spacing.plane, gaussian_radius(sigma / spacing.plane)),
        vertical(sigma, spacing.row, radius),
        horizontal(sigma, spacing.column, radius) {}
};

// With a constant radius, the taps are copied so that they can stay in registers.
template <class Radius>
class VectorTaps {
 public:
  VectorTaps(const GaussianTaps& taps, Radius radius)
      : smooth_(taps.smooth.data()), derive_(taps.derive.data()) {
    for (Index k = 0; kFew && k <= radius; ++k)
      few_[0][k] = splat(smooth_[k]), few_[1][k] = splat(derive_[k]);
  }
  Floats smooth(Index k) const { return kFew ? few_[0][k] : splat(smooth_[k]); }
  Floats derive(Index k) const { return kFew ? few_[1][k] : splat(derive_[k]); }

 private:
  static constexpr bool kFew = !std::is_integral_v<Radius>;
  const float *smooth_, *derive_;
  Floats few_[2][Radius{} + 1];
};

// Where a row of the gradient goes. For several channels it is the structure tensor's principal
// axis, turned toward the sum of their gradients. `deep` is only written in a volume.
struct GradientRow {
  float *magnitude, *down, *right, *deep = nullptr;
};

// Pixels beyond the border repeat the nearest one. Pixels outside the mask have no weight in their
// neighbours' gradient (normalised convolution), and a magnitude of 0.
class GradientStream {
 public:
  GradientStream(Context& context, const ImageView& image, const GradientFilter& filter,
                 Index first_column, Index columns)
      : pacer_(context),
        image_(image),
        filter_(filter),
        first_column_(first_column),
        columns_(columns),
        halo_(round_up(filter.radius, kLanes)),
        // An odd number of cache lines keeps the ring's rows out of each other's cache sets.
        stride_((round_up(columns + 2 * halo_ + kRowAlignment, kRowAlignment)) | kRowAlignment),
        layers_(image.channels() + (image.mask ? 1 : 0)),
        is_volume_(image.grid().planes > 1),
        slot_size_(layers_ * stride_ * (is_volume_ ? 2 : 1)),
        window_(2 * filter.radius + 1),
        memory_((2 * filter.radius + 3 + is_volume_) * slot_size_, 0.f) {
    float* row = memory_.data() + halo_;
    for (float*& slot : window_) slot = std::exchange(row, row + slot_size_);
    smoothed_ = row, derived_ = row + slot_size_, loaded_ = row + 2 * slot_size_;
  }

  // Writes whole vectors. Consecutive rows share all but one of the rows that they read.
  void compute(Index plane, Index row, GradientRow out) {
    if (plane != std::exchange(plane_, plane)) row_ = -1;
    slide_window_to(row);
    with_constant<4, 5, 7>(filter_.radius, [&](auto radius) {
      for (Index layer = 0; layer < slot_size_; layer += stride_) filter_vertically(radius, layer);
      with_one_of<0, 1>(bool(image_.mask), [&](auto masked) {
        if (is_volume_)
          combine<masked, 3>(radius, out);
        else
          combine<masked, 2>(radius, out);
      });
    });
  }

  // In the last row computed: how much a pixel differs from the one to its left.
  float roughness(Index column) const {
    const float* pixel = window_[filter_.radius] + column;
    float sum = 0;
    for (Index c = 0; c < image_.channels(); ++c, pixel += stride_)
      sum += std::abs(pixel[0] - pixel[-1]);
    return sum / static_cast<float>(image_.channels());
  }

 private:
  struct Response {
    Floats value, down, right, deep;
  };

  void slide_window_to(Index row) {
    const Index size = std::ssize(window_);
    const Index fresh = row > row_ && row_ >= 0 ? std::min(row - row_, size) : size;
    std::rotate(window_.begin(), window_.begin() + fresh, window_.end());
    for (Index slot = size - fresh; slot < size; ++slot) {
      const Index from = std::clamp<Index>(row - filter_.radius + slot, 0, image_.grid().rows - 1);
      if (is_volume_)
        filter_across_planes(from, window_[slot]);
      else
        load_padded(0, from, window_[slot]);
      pacer_.advance(slot_size_ * (filter_.radius + std::ssize(filter_.deep.smooth)) / 16);
    }
    row_ = row;
    if (is_volume_ && image_.mask) load_weights({plane_, row, first_column_}, columns_, loaded_);
  }

  // Writes the layers as smoothed across the planes, and then as derived.
  void filter_across_planes(Index row, float* out) const {
    const Index size = layers_ * stride_, last = image_.grid().planes - 1;
    const auto& [smooth, derive] = filter_.deep;
    std::fill_n(out - halo_, slot_size_, 0.f);
    load_padded(plane_, row, loaded_);
    for (Index x = -halo_; x < size - halo_; x += kLanes)
      store(out + x, load(loaded_ + x) * smooth[0]);
    for (Index k = 1; k < std::ssize(smooth); ++k) {
      load_padded(std::max<Index>(plane_ - k, 0), row, loaded_);
      load_padded(std::min(plane_ + k, last), row, loaded_ + size);
      for (Index x = -halo_; x < size - halo_; x += kLanes) {
        const Floats before = load(loaded_ + x), after = load(loaded_ + size + x);
        store(out + x, fma(after + before, splat(smooth[k]), load(out + x)));
        store(out + size + x, fma(after - before, splat(derive[k]), load(out + size + x)));
      }
    }
  }

  void load_padded(Index plane, Index row, float* out) const {
    const Index radius = filter_.radius;
    const Index begin = std::max(-halo_, -first_column_);
    const Index end = std::min(columns_ + radius, image_.grid().columns - first_column_);
    const Point start{plane, row, first_column_ + begin};
    load_row(image_, start, end - begin, out + begin, stride_, 0);
    image_.pixels.prefetch(start + Point{0, 8, 0}, end - begin);
    if (image_.mask) load_weights(start, end - begin, out + image_.channels() * stride_ + begin);
    for (Index layer = 0; layer < layers_; ++layer, out += stride_) {
      for (Index i = -radius; i < begin; ++i) out[i] = out[begin];
      for (Index i = end; i < columns_ + radius; ++i) out[i] = out[end - 1];
    }
  }

  void load_weights(Point start, Index count, float* __restrict out) const {
    const std::uint8_t* __restrict valid = image_.mask.at(start);
    with_constant<1>(image_.mask.strides.column, [&](auto step) {
      for (Index i = 0; i < count; ++i) out[i] = valid[i * step] ? 1.f : 0.f;
    });
  }

  // Opposite taps are paired before they are weighted, so mirror images give equal results.
  [[gnu::flatten]] void filter_vertically(auto radius, Index layer) const {
    const float* const* __restrict rows = window_.data() + radius;
    const VectorTaps taps(filter_.vertical, radius);
    float* __restrict smoothed = smoothed_, * __restrict derived = derived_;
    for (Index x = layer - halo_, end = layer + columns_ + radius; x < end; x += kLanes) {
      Floats sum = load(rows[0] + x) * taps.smooth(0), slope{};
      for_each_index<1>(radius, [&](auto k) {
        const Floats above = in_register(load(rows[-k] + x)),
                     below = in_register(load(rows[k] + x));
        sum = fma(below + above, taps.smooth(k), sum);
        slope = fma(below - above, taps.derive(k), slope);
      });
      store(smoothed + x, sum);
      store(derived + x, slope);
    }
  }

  Response filter_horizontally(auto radius, const auto& taps, Index x) const {
    const float *smoothed = smoothed_ + x, *derived = derived_ + x;
    Response r{load(smoothed) * taps.smooth(0), load(derived) * taps.smooth(0), Floats{}, Floats{}};
    for_each_index<1>(radius, [&](auto k) {
      const auto [left, right] = load_either_side(smoothed, k);
      r.value = fma(right + left, taps.smooth(k), r.value);
      r.right = fma(right - left, taps.derive(k), r.right);
      const auto [derived_left, derived_right] = load_either_side(derived, k);
      r.down = fma(derived_right + derived_left, taps.smooth(k), r.down);
    });
    return r;
  }

  // The gradient of (weighted sum / sum of weights), and 0 where the pixel is not valid.
  static Response normalise(Response sum, Response weight, Ints is_valid) {
    const Floats inverse = is_valid ? 1.f / weight.value : Floats{};
    const Floats mean = sum.value * inverse;
    // Beside the mask two large terms cancel, and their rounding errors must not become edges.
    const Floats noise = weight.value < 1 - 1e-6f ? abs(mean) * 1e-6f : Floats{};
    const auto slope = [&](Floats of_sum, Floats of_weight) {
      const Floats difference = fma(-mean, of_weight, of_sum);
      return abs(difference) > noise ? difference * inverse : Floats{};
    };
    return {mean, slope(sum.down, weight.down), slope(sum.right, weight.right),
            slope(sum.deep, weight.deep)};
  }

  template <bool Masked, int Axes>
  [[gnu::flatten]] void combine(auto radius, GradientRow out) const {
    const Index weights = image_.channels() * stride_;
    const float* is_valid = Axes == 3 ? loaded_ : window_[radius] + weights;
    const VectorTaps taps(filter_.horizontal, radius);
    const auto respond = [&](Index x) {
      Response r = filter_horizontally(radius, taps, x);
      if (Axes == 3) r.deep = filter_horizontally(radius, taps, layers_ * stride_ + x).value;
      return r;
    };
    with_constant<1>(image_.channels(), [&](auto channels) {
      const float share = 1.f / static_cast<float>(channels);
      for (Index x = 0; x < columns_; x += kLanes) {
        const Response weight = Masked ? respond(weights + x) : Response{};
        StructureTensor<Axes> tensor;
        Direction gradient{};
        for (Index c = 0; c < channels; ++c) {
          Response r = respond(c * stride_ + x);
          if (Masked) r = normalise(r, weight, load(is_valid + x) > 0);
          tensor.add({r.down, r.right, r.deep});
          gradient = c ? Direction{gradient.down + r.down, gradient.right + r.right,
                                   gradient.deep + r.deep}
                       : Direction{r.down, r.right, r.deep};
        }
        Direction axis{};
        Floats magnitude = sqrt(channels > 1 ? tensor.principal(axis) * share : tensor.trace());
        if (channels > 1) {
          const Floats length = sqrt(dot(axis, axis));
          const Floats gain =
              length > 0 ? (dot(axis, gradient) < 0 ? -magnitude : magnitude) / length : Floats{};
          gradient = axis.times(gain);
        }
        store(out.magnitude + x, magnitude);
        store(out.down + x, gradient.down);
        store(out.right + x, gradient.right);
        if (Axes == 3) store(out.deep + x, gradient.deep);
      }
    });
  }

  Pacer pacer_;
  const ImageView& image_;
  const GradientFilter& filter_;
  const Index first_column_, columns_, halo_, stride_;
  const Index layers_;  // The channels, then the mask if there is one.
  const bool is_volume_;
  const Index slot_size_;       // Of one row of all layers; in a volume, twice over.
  std::vector<float*> window_;  // The rows around row_, top first.
  Buffer<float> memory_;
  float *smoothed_, *derived_;  // row_ after the vertical filters.
  float* loaded_;               // In a volume, room for rows on their way in.
  Index plane_ = 0, row_ = -1;
};

FASTSEG_SIMD_END
