#include "clustering/kmeans.hpp"

#include <algorithm>
#include <span>

#include "clustering/blocks.hpp"

FASTSEG_SIMD_BEGIN
namespace {

struct Centers {
  Centers(const double* values, Index k, Index channel_count)
      : count(k),
        channels(channel_count),
        stride(round_up(k, kLanes)),
        rows(values, values + k * channels),
        columns(channels * stride, kFar) {
    for (Index j = 0; j < k; ++j)
      for (Index c = 0; c < channels; ++c) columns[c * stride + j] = rows[j * channels + c];
  }

  const Index count, channels, stride;
  std::vector<float> rows, columns;
};

// Measures a block's points only against the centres that can be nearest to some point of its box.
template <class Channels>
class NearestSearch {
 public:
  NearestSearch(Context& context, const Centers& centers, Channels channels)
      : centers_(centers),
        channels_(channels),
        gaps_(centers.stride),
        candidates_(centers.stride),
        pacer_(context) {}

  std::span<const std::int32_t> shortlist(const float* box) {
    Floats enough = splat(kFar);
    for (Index j = 0; j < centers_.stride; j += kLanes) {
      DistanceBounds bounds;
      for_each_index(channels_, [&](auto c) {
        bounds.add(load(&centers_.columns[c * centers_.stride + j]), splat(box[c]),
                   splat(box[channels_ + c]));
      });
      store(&gaps_[j], bounds.nearest);
      enough = min(bounds.farthest, enough);
    }
    enough = splat(std::min(least_of(enough), std::numeric_limits<float>::max()));
    std::size_t count = 0;
    for (Index j = 0; j < centers_.stride; j += kLanes) {
      unsigned near = less_bits(enough, load(&gaps_[j])) ^ ((1u << kLanes) - 1);
      for (; near; near &= near - 1)
        candidates_[count++] = std::int32_t(j + std::countr_zero(near));
    }
    pacer_.advance((centers_.stride / kBlock + count) * channels_);
    return {candidates_.data(), count};
  }

  // Fills `labels` and `distances`. A missing point gets -1. Meanwhile fetches the block at `next`.
  [[gnu::flatten]] void search(const float* values, std::span<const std::int32_t> candidates,
                               const float* next = nullptr) {
    // Several vectors hide each other's latency, and several centres share their loads.
    constexpr Index kVectors = 4, kCenters = std::is_integral_v<Channels> ? 2 : 1;
    constexpr Index kLine = 64 / sizeof(float);
    const Index count = std::ssize(candidates), size = next ? (channels_ + 1) * kBlock : 0;
    Index fetched = 0;
    for (Index first = 0; first < kBlock; first += kVectors * kLanes) {
      Floats least[kVectors];
      Ints nearest[kVectors];
      for_each_constant<kVectors>([&](auto v) { least[v] = splat(kFar), nearest[v] = splat(-1); });
      for (Index turn = 0; turn < count; turn += kCenters) {
        const auto candidate = [&](Index j) { return candidates[std::min(turn + j, count - 1)]; };
        Floats sums[kCenters][kVectors]{};
        for_each_index(channels_, [&](auto c) {
          if (fetched < size) __builtin_prefetch(next + std::exchange(fetched, fetched + kLine));
          for_each_constant<kVectors>([&](auto v) {
            const Floats value = load(values + c * kBlock + first + v * kLanes);
            for_each_constant<kCenters>([&](auto j) {
              const Floats difference = value - centers_.rows[candidate(j) * channels_ + c];
              sums[j][v] = fma(difference, difference, sums[j][v]);
            });
          });
        });
        for_each_constant<kCenters>([&](auto j) {
          for_each_constant<kVectors>([&](auto v) {
            nearest[v] = sums[j][v] < least[v] ? splat(candidate(j)) : nearest[v];
            least[v] = min(sums[j][v], least[v]);
          });
        });
      }
      for_each_constant<kVectors>([&](auto v) {
        store(labels + first + v * kLanes, nearest[v]);
        store(distances + first + v * kLanes, least[v]);
      });
    }
  }

  alignas(64) std::int32_t labels[kBlock];
  alignas(64) float distances[kBlock];

 private:
  const Centers& centers_;
  const Channels channels_;
  const Buffer<float> gaps_;
  const Buffer<std::int32_t> candidates_;
  Pacer pacer_;
};

template <class Visit>
void with_search(Context& context, const Centers& centers, Visit&& visit) {
  with_constant<1, 3>(centers.channels, [&](auto channels) {
    NearestSearch search(context, centers, channels);
    visit(search, channels);
  });
}

// Returns the `width` sums that visit(block, the finished search, sums) adds to.
template <class Visit>
std::vector<double> measure(Context& context, const PointSet& points, const Centers& centers,
                            Index width, Visit&& visit) {
  return sum_over_blocks(context, points, width, [&](Index begin, Index end, double* sums) {
    with_search(context, centers, [&](auto& search, auto) {
      for (Index block = begin; block < end; ++block) {
        const auto candidates = search.shortlist(points.box(block));
        search.search(points.values(block), candidates, points.values(block + 1));
        visit(block, search, sums);
      }
    });
  });
}

// Adds a block's point to the sums of each channel times the weight, and of the weight.
void add_point(const float* point, auto channels, double sign, double* __restrict sums) {
  const double weight = sign * point[channels * kBlock];
  if (channels == 3) {
    // Left to itself, g++ reads four scalars from the vector that it just wrote, which stalls.
    typedef double Four __attribute__((vector_size(32), aligned(8)));
    *reinterpret_cast<Four*>(sums) += weight * Four{point[0], point[kBlock], point[2 * kBlock], 1};
  } else {
    for (Index c = 0; c < channels; ++c) sums[c] += weight * point[c * kBlock];
    sums[channels] += weight;
  }
}

// The clusters' sums are only corrected for the points that change sides.
class Lloyd {
 public:
  Lloyd(Context& context, const PointSet& points, double* centers, Index k, std::int32_t* labels)
      : context_(context),
        points_(points),
        centers_(centers),
        k_(k),
        channels_(points.channels),
        labels_(labels),
        shared_labels_(points.blocks, kUnassigned),
        sums_(k * (channels_ + 2)) {}

  double weight(Index cluster) const { return sums(cluster)[channels_]; }

  void assign() {
    reassign();
    for (Index empty; (empty = first_empty()) < k_ && move_to_farthest(empty);) reassign();
  }

  // Returns the sum of the squared shifts.
  double move_centers() {
    double moved = 0;
    for (Index j = 0; j < k_; ++j) {
      for (Index c = 0; c < channels_ && weight(j) > 0; ++c) {
        const double mean = sums(j)[c] / weight(j);
        moved += std::pow(mean - std::exchange(centers_[j * channels_ + c], mean), 2);
      }
    }
    return moved;
  }

  double inertia() const {
    return measure(context_, points_, centers(), 1, [&](Index block, auto& found, double* total) {
      Floats sum{};
      for (Index i = 0; i < kBlock; i += kLanes)
        sum = fma(load(found.distances + i), load(points_.weights(block) + i), sum);
      *total += sum_of(sum);
    })[0];
  }

 private:
  static constexpr std::int32_t kMixed = -1, kUnassigned = -2;

  Centers centers() const { return {centers_, k_, channels_}; }
  // Of each channel times the weight, of the weight, and of the points that have any.
  const double* sums(Index cluster) const { return &sums_[cluster * (channels_ + 2)]; }

  Index first_empty() const {
    Index j = 0;
    while (j < k_ && sums(j)[channels_ + 1] > 0) ++j;
    return j;
  }

  void reassign() {
    const Centers current = centers();
    const auto update = [&](Index begin, Index end, double* changes) {
      with_search(context_, current, [&](auto& search, auto channels) {
        for (Index block = begin; block < end; ++block)
          update_block(block, search, channels, changes);
      });
    };
    const std::vector<double> changes = sum_over_blocks(context_, points_, sums_.size(), update);
    bool drowned = false;
    for (Index j = 0; j < k_; ++j) {
      double* own = &sums_[j * (channels_ + 2)];
      const double before = weight(j);
      for (Index c = 0; c < channels_ + 2; ++c) own[c] += changes[j * (channels_ + 2) + c];
      if (own[channels_ + 1] == 0)
        std::fill_n(own, channels_ + 1, 0);
      else
        drowned |= weight(j) < 1e-6 * before;
    }
    if (!drowned) return;
    // What is left of a cluster may be lost in the rounding of what has gone, so start afresh.
    std::ranges::fill(sums_, 0);
    std::ranges::fill(shared_labels_, kUnassigned);
    reassign();
  }

  [[gnu::flatten]] void update_block(Index block, auto& search, auto channels, double* changes) {
    const auto candidates = search.shortlist(points_.box(block));
    const std::int32_t shared = candidates.size() == 1 ? candidates[0] : kMixed;
    const std::int32_t before = std::exchange(shared_labels_[block], shared);
    if (shared != kMixed && shared == before) return;
    const float *values = points_.values(block), *weights = points_.weights(block);
    search.search(values, candidates, points_.values(block + 1));

    std::int32_t* labels = labels_ + block * kBlock;
    std::uint64_t moved = 0;
    for (Index i = 0; i < kBlock; i += kLanes) {
      const Ints old = before == kUnassigned ? splat(-1) : load(labels + i);
      const unsigned counts = less_bits(Floats{}, load(weights + i));
      moved |= std::uint64_t{nonzero_bits(old ^ load(search.labels + i)) & counts} << i;
    }
    for (; moved; moved &= moved - 1) {
      const int i = std::countr_zero(moved);
      const auto add = [&](Index cluster, double sign) {
        add_point(values + i, channels, sign, changes + cluster * (channels + 2));
        changes[cluster * (channels + 2) + channels + 1] += sign;
      };
      add(search.labels[i], 1);
      if (before != kUnassigned) add(labels[i], -1);
    }
    std::memcpy(labels, search.labels, sizeof search.labels);
  }

  bool move_to_farthest(Index cluster) {
    std::vector<std::pair<float, Index>> farthest(points_.blocks);
    measure(context_, points_, centers(), 1, [&](Index block, auto& found, double*) {
      for (Index i = 0; i < kBlock; ++i)
        if (found.distances[i] > farthest[block].first && points_.weights(block)[i] > 0)
          farthest[block] = {found.distances[i], block * kBlock + i};
    });
    const auto [distance, point] = std::ranges::max(farthest);
    for (Index c = 0; c < channels_ && distance > 0; ++c)
      centers_[cluster * channels_ + c] = points_.at(point, c);
    return distance > 0;
  }

  Context& context_;
  const PointSet& points_;
  double* const centers_;
  const Index k_, channels_;
  std::int32_t* const labels_;
  std::vector<std::int32_t> shared_labels_;  // For each block, the label that all its points have.
  std::vector<double> sums_;
};

}  // namespace

LloydResult lloyd(Context& context, const PointSet& points, double* centers, Index k,
                  Index max_iterations, double tolerance, std::int32_t* labels,
                  double* cluster_weights, Progress progress) {
  Lloyd clusters(context, points, centers, k, labels);
  clusters.assign();
  Index iterations = 0;
  for (double moved = kInfinity; moved > tolerance && iterations < max_iterations; ++iterations) {
    if ((moved = clusters.move_centers()) > 0) clusters.assign();
    if (progress) progress(iterations + 1, clusters.inertia());
  }
  for (Index j = 0; j < k; ++j) cluster_weights[j] = clusters.weight(j);
  return {clusters.inertia(), iterations};
}

std::vector<double> nearest_to_points(Context& context, const PointSet& points,
                                      const double* centers, Index k, std::int32_t* labels,
                                      float* distances) {
  const Index channels = points.channels;
  return measure(
      context, points, {centers, k, channels}, k * (channels + 1) + 1,
      [&](Index block, const auto& found, double* sums) {
        std::copy_n(found.labels, kBlock, labels + block * kBlock);
        std::copy_n(found.distances, kBlock, distances + block * kBlock);
        for (Index i = 0; i < kBlock; ++i)
          sums[k * (channels + 1)] += double{found.distances[i]} * points.weights(block)[i];
        for (Index i = 0; i < kBlock; ++i)
          add_point(points.values(block) + i, channels, 1, sums + found.labels[i] * (channels + 1));
      });
}

void nearest_to_pixels(Context& context, const ImageView& image, const double* centers, Index k,
                       std::int32_t* labels) {
  const Centers prepared(centers, k, image.channels());
  parallel_for(context, light_bands(image.grid()), [&](Box band) {
    std::vector<float> box(2 * image.channels());
    with_search(context, prepared, [&](auto& search, auto channels) {
      for_each_pixel_block(image, band, [&](const float* values, Index first, Index count) {
        find_box(values, channels, kBlock, kBlock, box.data());
        search.search(values, search.shortlist(box.data()));
        std::copy_n(search.labels, count, labels + first);
      });
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(lloyd);
FASTSEG_PROVIDE(nearest_to_points);
FASTSEG_PROVIDE(nearest_to_pixels);
