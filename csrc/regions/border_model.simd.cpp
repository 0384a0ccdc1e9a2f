#include "regions/border_model.hpp"

#include <numbers>
#include <numeric>

#include "core/buffer.hpp"

#include "core/simd.hpp"
#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// The larger area is capped at the smaller one's square over this. Else a speck would sooner join a
// small object than the wide ground that it is part of.
constexpr float kSpeckArea = 1e-3f;

class BorderFeatures {
 public:
  BorderFeatures(const RegionSums& regions, const float* floors)
      : regions_(regions),
        floors_(floors),
        width_(regions.width()),
        means_(regions.count * width_),
        values_(regions.features() * kLanes) {
    const Index rooted = std::accumulate(regions.widths, regions.widths + regions.histograms, 0);
    for (Index region = 0; region < regions.count; ++region) {
      const float share = 1 / regions.sizes[region];
      for (Index i = 0; i < width_; i += kLanes) {
        const Floats mean = load(regions.descriptors + region * width_ + i) * share;
        store(&means_[region * width_ + i], i < rooted ? sqrt(mean) : mean);
      }
    }
  }

  // A vector for each feature, of the edges from `first` on. The last edge fills spare lanes.
  const float* of(Index first) const {
    const Index cues = regions_.cues, sizes = cues + regions_.descriptor_count;
    Index ends[kLanes][2];
    for (Index lane = 0; lane < kLanes; ++lane) {
      const Index edge = std::min(first + lane, regions_.edge_count - 1);
      const float* border = regions_.borders + edge * (cues + 1);
      const Index a = ends[lane][0] = regions_.edges[2 * edge];
      const Index b = ends[lane][1] = regions_.edges[2 * edge + 1];
      for (Index cue = 0; cue < cues; ++cue) values_[cue * kLanes + lane] = border[cue + 1];
      values_[sizes * kLanes + lane] = border[0];
      const auto [smaller, larger] = std::minmax(regions_.sizes[a], regions_.sizes[b]);
      values_[(sizes + 1) * kLanes + lane] = std::min(larger, smaller * smaller / kSpeckArea);
      values_[(sizes + 2) * kLanes + lane] = smaller;
    }
    const Floats per_length = 1.f / load(&values_[sizes * kLanes]);
    for (Index f = 0, column = 0; f < regions_.features(); ++f) {
      Floats value = load(&values_[f * kLanes]);
      if (f < cues) value *= per_length;
      if (f >= cues && f < sizes) {
        value = differences(ends, column, regions_.widths[f - cues]);
        column += regions_.widths[f - cues];
      }
      const float power = f < sizes ? 1 : f == sizes ? regions_.length_power : regions_.area_power;
      store(&values_[f * kLanes], log2(value + floors_[f]) * (power * std::numbers::ln2_v<float>));
    }
    return values_.data();
  }

  Floats strengths(Index first, const float* weights) const {
    const float* features = of(first);
    const Index count = regions_.features();
    const Floats last = load(features + (count - 1) * kLanes);
    Floats odds = splat(weights[2 * count]);
    for (Index f = 0; f < count; ++f)
      odds = fma(load(features + f * kLanes), last * weights[2 * f + 1] + weights[2 * f], odds);
    return 1.f / (1.f + exp2(odds * -std::numbers::log2e_v<float>));
  }

 private:
  Floats differences(const Index (&ends)[kLanes][2], Index column, Index width) const {
    alignas(64) float squares[kLanes * kLanes];
    if (width % kLanes) {
      Floats sum{};
      for (Index i = column; i < column + width; ++i) {
        for (Index lane = 0; lane < kLanes; ++lane)
          squares[lane] = means_[ends[lane][0] * width_ + i] - means_[ends[lane][1] * width_ + i];
        sum = fma(load(squares), load(squares), sum);
      }
      return sqrt(sum);
    }
    for (Index lane = 0; lane < kLanes; ++lane) {
      const float *a = &means_[ends[lane][0] * width_], *b = &means_[ends[lane][1] * width_];
      Floats sum{};
      for (Index i = column; i < column + width; i += kLanes)
        sum = fma(load(a + i) - load(b + i), load(a + i) - load(b + i), sum);
      store(squares + lane * kLanes, sum);
    }
    return sqrt(sum_each(squares));
  }

  const RegionSums& regions_;
  const float* const floors_;
  const Index width_;
  const Buffer<float> means_, values_;
};

}  // namespace

void describe_borders(const RegionSums& regions, const float* floors, float* out) {
  const BorderFeatures features(regions, floors);
  for (Index first = 0; first < regions.edge_count; first += kLanes) {
    const float* values = features.of(first);
    for (Index lane = 0; lane < std::min(kLanes, regions.edge_count - first); ++lane)
      for (Index f = 0; f < regions.features(); ++f) *out++ = values[f * kLanes + lane];
  }
}

void border_strengths(const RegionSums& regions, const BorderModel& model, float* out) {
  if (!model.weights) {
    const float* border = regions.borders;
    for (Index e = 0; e < regions.edge_count; ++e, border += regions.cues + 1) {
      const std::int32_t* ends = regions.edges + 2 * e;
      const float smaller = std::min(regions.sizes[ends[0]], regions.sizes[ends[1]]);
      out[e] = border[1] / border[0] * (smaller / (smaller + model.floors[0]));
    }
    return;
  }
  const BorderFeatures features(regions, model.floors);
  for (Index first = 0; first < regions.edge_count; first += kLanes)
    store_some(out + first, features.strengths(first, model.weights), regions.edge_count - first);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(describe_borders);
FASTSEG_PROVIDE(border_strengths);
