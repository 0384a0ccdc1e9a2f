#include "clustering/gaussian_mixture.hpp"

#include <algorithm>
#include <numbers>

#include "clustering/blocks.hpp"
#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN
namespace {

constexpr Index kAtOnce = 4;  // Vectors, which hide each other's latency.

Index moment_count(const Mixture& mixture) {
  const Index d = mixture.channels;
  return 1 + d + (mixture.diagonal ? d : d * (d + 1) / 2);
}

// What each component makes of a block of points.
template <class Channels>
class Posterior {
 public:
  Posterior(Context& context, const Mixture& mixture, Channels channels)
      : mixture_(mixture),
        channels_(channels),
        offsets_(channels * kBlock),
        whitened_(mixture.count * channels * kBlock),
        shares_(mixture.count * kBlock),
        pacer_(context) {}

  // Fills `labels`.
  [[gnu::flatten]] void classify(const float* values) {
    for (Index j = 0; j < mixture_.count; ++j)
      weigh(values, j), pacer_.advance(moment_count(mixture_));
    for (Index i = 0; i < kBlock; i += kLanes) {
      Floats most = splat(-kFar);
      Ints best = splat(-1);
      for (Index j = 0; j < mixture_.count; ++j) {
        best = load(shares(j) + i) > most ? splat(std::int32_t(j)) : best;
        most = max(load(shares(j) + i), most);
      }
      store(labels + i, best);
      store(log_densities + i, most);
    }
  }

  // After classify: fills `shares` and `log_densities`.
  [[gnu::flatten]] void share_out(bool hard) {
    for (Index i = 0; i < kBlock; i += kLanes) {
      const Floats most = load(log_densities + i);
      Floats total{};
      for (Index j = 0; j < mixture_.count; ++j) {
        const Floats behind = (load(shares(j) + i) - most) * std::numbers::log2e_v<float>;
        // Cutting off negligible shares avoids slow, subnormal products.
        const Ints counts = hard ? load(labels + i) == std::int32_t(j) : behind > -60;
        const Floats share = counts ? exp2(behind) : Floats{};
        store(shares(j) + i, share);
        total += share;
      }
      const Floats inverse = 1.f / max(total, splat(1.f));
      for (Index j = 0; j < mixture_.count; ++j)
        store(shares(j) + i, load(shares(j) + i) * inverse);
      const Floats density = fma(log2(total), splat(std::numbers::ln2_v<float>), most);
      store(log_densities + i, total > 0 ? density : splat(kMissing));
    }
  }

  // After share_out: adds to a vector for each of the sums of mixture_moments.
  [[gnu::flatten]] void add_moments(const float* weights, float* sums) const {
    for (Index first = 0; first < kBlock; first += kAtOnce * kLanes) {
      float* sum = sums;
      const auto add = [&](const Floats(&factors)[kAtOnce], auto other) {
        Floats total = load(sum);
        for_each_constant<kAtOnce>([&](auto v) { total = fma(factors[v], other(v), total); });
        store(std::exchange(sum, sum + kLanes), total);
      };
      const auto row = [&](const float* of) {
        return [of, first](Index v) { return load(of + first + v * kLanes); };
      };
      const auto one = [](Index) { return splat(1.f); };
      Floats mass[kAtOnce], lever[kAtOnce];
      for (Index j = 0; j < mixture_.count; ++j) {
        for_each_constant<kAtOnce>([&](auto v) { mass[v] = row(shares(j))(v) * row(weights)(v); });
        add(mass, one);
        for_each_index(channels_, [&](auto c) { add(mass, row(whitened(j, c))); });
        for_each_index(channels_, [&](auto c) {
          for_each_constant<kAtOnce>([&](auto v) { lever[v] = mass[v] * row(whitened(j, c))(v); });
          for (Index d = mixture_.diagonal ? c : 0; d <= c; ++d) add(lever, row(whitened(j, d)));
        });
      }
      for_each_constant<kAtOnce>([&](auto v) { mass[v] = row(weights)(v); });
      add(mass, row(log_densities));
    }
  }

  float* shares(Index component) const { return &shares_[component * kBlock]; }
  alignas(64) std::int32_t labels[kBlock];
  alignas(64) float log_densities[kBlock];

 private:
  float* whitened(Index j, Index c) const { return &whitened_[(j * channels_ + c) * kBlock]; }

  // Writes the component's weighted log densities where its shares will go.
  void weigh(const float* values, Index j) {
    for (Index first = 0; first < kBlock; first += kAtOnce * kLanes) {
      const auto each = [&](auto visit) {
        for_each_constant<kAtOnce>([&](auto v) { visit(v, first + v * kLanes); });
      };
      Floats norm[kAtOnce]{}, y[kAtOnce];
      for_each_index(channels_, [&](auto c) {
        const Index entry = j * channels_ + c;
        const float* factors = mixture_.whitening + entry * (mixture_.diagonal ? 1 : channels_);
        each([&](auto v, Index i) {
          const Floats offset = load(values + c * kBlock + i) - mixture_.means[entry];
          store(&offsets_[c * kBlock + i], offset);
          y[v] =
              fma(offset, splat(factors[mixture_.diagonal ? 0 : c]), splat(mixture_.biases[entry]));
        });
        for (Index d = 0; d < c && !mixture_.diagonal; ++d)
          each([&](auto v, Index i) {
            y[v] = fma(load(&offsets_[d * kBlock + i]), splat(factors[d]), y[v]);
          });
        each([&](auto v, Index i) {
          store(whitened(j, c) + i, y[v]);
          norm[v] = fma(y[v], y[v], norm[v]);
        });
      });
      each([&](auto v, Index i) {  // Finite however far the point, and still NaN if it is missing.
        const Floats bounded = min(splat(1e30f), norm[v]);
        store(shares(j) + i, fma(bounded, splat(-0.5f), splat(mixture_.log_scales[j])));
      });
    }
  }

  const Mixture mixture_;
  const Channels channels_;
  const Buffer<float> offsets_, whitened_, shares_;
  Pacer pacer_;
};

template <class Visit>
void with_posterior(Context& context, const Mixture& mixture, Visit&& visit) {
  with_constant<1, 3>(mixture.channels, [&](auto channels) {
    Posterior posterior(context, mixture, channels);
    visit(posterior);
  });
}

}  // namespace

std::vector<double> mixture_moments(Context& context, const PointSet& points,
                                    const Mixture& mixture, bool hard) {
  constexpr Index kBlocksInFloat = 16;  // Then the sums move on to doubles.
  const Index width = mixture.count * moment_count(mixture) + 1;
  return sum_over_blocks(context, points, width, [&](Index begin, Index end, double* sums) {
    const Buffer<float> recent(width * kLanes);
    with_posterior(context, mixture, [&](auto& posterior) {
      for (Index block = begin; block < end;) {
        std::fill_n(recent.data(), width * kLanes, 0.f);
        for (const Index stop = std::min(block + kBlocksInFloat, end); block < stop; ++block) {
          posterior.classify(points.values(block));
          posterior.share_out(hard);
          posterior.add_moments(points.weights(block), recent.data());
        }
        for (Index i = 0; i < width; ++i) sums[i] += sum_of(load(&recent[i * kLanes]));
      }
    });
  });
}

void mixture_labels(Context& context, const PointSet& points, const Mixture& mixture,
                    std::int32_t* labels) {
  parallel_runs(context, points.blocks * kBlock, [&](Index begin, Index end) {
    with_posterior(context, mixture, [&](auto& posterior) {
      for (Index first = begin; first < end; first += kBlock) {
        posterior.classify(points.values(first / kBlock));
        std::copy_n(posterior.labels, kBlock, labels + first);
      }
    });
  });
}

void evaluate_mixture(Context& context, const ImageView& image, const Mixture& mixture,
                      MixtureMaps maps) {
  parallel_for(context, bands(image.grid(), 1 << 13), [&](Box band) {
    with_posterior(context, mixture, [&](auto& posterior) {
      for_each_pixel_block(image, band, [&](const float* values, Index first, Index count) {
        posterior.classify(values);
        if (maps.labels) std::copy_n(posterior.labels, count, maps.labels + first);
        if (maps.log_densities || maps.probabilities) posterior.share_out(false);
        if (maps.log_densities)
          std::copy_n(posterior.log_densities, count, maps.log_densities + first);
        for (Index j = 0; j < mixture.count && maps.probabilities; ++j)
          for (Index i = 0; i < count; ++i)
            maps.probabilities[(first + i) * mixture.count + j] = posterior.shares(j)[i];
      });
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(mixture_moments);
FASTSEG_PROVIDE(mixture_labels);
FASTSEG_PROVIDE(evaluate_mixture);
