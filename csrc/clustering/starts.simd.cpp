#include "clustering/starts.hpp"

#include <algorithm>

#include "clustering/blocks.hpp"
#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN

std::vector<Draw> draw_sample(Context& context, const ImageView& image, const float* weights,
                              const SampleRule& rule, Part place) {
  return parallel_collect<Draw>(context, light_bands(image.grid()), [&](Box band, auto& draws) {
    alignas(64) float own[kBlock];
    std::fill_n(own, kBlock, 1.f);
    for_each_pixel_block(image, band, [&](const float* values, Index first, Index count) {
      const Index in_whole = place.whole.index(place.origin + image.grid().point(first));
      if (weights) std::copy_n(weights + first, count, own);
      for (Index i = 0; i < count; i += kLanes) {
        const Floats apart = squared_distances(values + i, kBlock, rule.mean, image.channels());
        const Floats chance = fma(apart, splat(rule.by_distance), splat(rule.even)) * load(own + i);
        unsigned drawn = less_bits(uniform_by_index(in_whole + i, rule.seed), chance);
        for (; drawn; drawn &= drawn - 1) {
          const int lane = std::countr_zero(drawn);
          draws.push_back({first + i + lane, own[i + lane] / std::min(chance[lane], 1.f)});
        }
      }
    });
  });
}

void kmeans_plus_plus(Context& context, const float* values, const float* weights, Index count,
                      Index channels, const double* uniforms, Index k, Index trials,
                      Index* chosen) {
  // Each point's cost, which is its weight times its squared distance from the nearest centre.
  std::vector<float> costs(weights, weights + count), tried(count), best(count), center(channels);
  std::vector<double> running(count / kLanes);
  const auto draw = [&](double uniform) {
    const double target = uniform * running.back();
    const Index v = std::upper_bound(running.begin(), running.end() - 1, target) - running.begin();
    double left = target - (v ? running[v - 1] : 0);
    Index point = 0;  // Where all costs are 0, any will do.
    for (Index i = v * kLanes; i < (v + 1) * kLanes && left >= 0; left -= costs[i++])
      if (costs[i] > 0) point = i;
    return point;
  };
  const auto try_point = [&](Index point, bool is_first) {
    for (Index c = 0; c < channels; ++c) center[c] = values[c * count + point];
    double total = 0;
    with_constant<1, 3>(channels, [&](auto constant) {
      for (Index begin = 0; begin < count; begin += 256) {
        Floats sum{};
        for (Index i = begin; i < std::min(begin + 256, count); i += kLanes) {
          Floats cost = squared_distances(values + i, count, center.data(), constant);
          cost = min(cost * load(weights + i), is_first ? splat(kFar) : load(&costs[i]));
          store(&tried[i], cost);
          sum += cost;
        }
        total += sum_of(sum);
      }
    });
    return total;
  };

  for (Index round = 0; round < k; ++round, costs.swap(best)) {
    context.checkpoint();
    double sum = 0, least = kInfinity;
    for (Index v = 0; v < count / kLanes; ++v) running[v] = sum += sum_of(load(&costs[v * kLanes]));
    for (Index trial = 0; trial < (round ? trials : 1); ++trial) {
      const Index point = draw(uniforms[round * trials + trial]);
      // The margin keeps rounding from deciding between equals.
      if (const double total = try_point(point, round == 0); total < least * (1 - 1e-6)) {
        least = total, chosen[round] = point;
        tried.swap(best);
      }
    }
  }
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(draw_sample);
FASTSEG_PROVIDE(kmeans_plus_plus);
