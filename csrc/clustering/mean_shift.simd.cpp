#include "clustering/mean_shift.hpp"

#include <algorithm>
#include <numbers>

#include "clustering/blocks.hpp"
#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN
namespace {

constexpr double kGaussianReach = 5;  // In deviations.
// A node whose diagonal is below this many deviations counts as one point, at its centroid.
constexpr double kGaussianGrain = 0.125;

// Points on a ball's surface stay inside it whatever the rounding.
float squared_radius(double radius) {
  return float(std::clamp(radius * radius, 1e-30, 1e37) * (1 + 1e-5));
}

// Makes a node of the level from a block of the one below, whose boxes are `low` and `high`.
void summarize(const PointSet& below, Index block, const float* low, const float* high,
               const PointTree::Level& level, Index node) {
  const Index channels = below.channels;
  const float* weights = below.weights(block);
  Floats total{};
  for (Index i = 0; i < kBlock; i += kLanes) total += load(weights + i);
  const float weight = sum_of(total);
  level.centroids.at(node, channels) = node == block ? weight : 0;
  float* corners = level.boxes(node / kBlock) + node % kBlock;
  for (Index c = 0; c < channels; ++c) {
    const float* values = below.values(block) + c * kBlock;
    Floats sum{}, least = splat(kFar), greatest = -least;
    for (Index i = 0; i < kBlock; i += kLanes) {
      sum = fma(load(values + i) - values[0], load(weights + i), sum);
      least = min(load(low + c * kBlock + i), least);
      greatest = max(load(high + c * kBlock + i), greatest);
    }
    level.centroids.at(node, c) = values[0] + (weight > 0 ? sum_of(sum) / weight : 0);
    // The nodes that fill up the last block get an empty box.
    corners[c * kBlock] = node == block ? least_of(least) : kFar;
    corners[(channels + c) * kBlock] = node == block ? greatest_of(greatest) : -kFar;
  }
}

// Walks down to the blocks of points within reach of `center`, and calls at_points(block) for them.
// take_whole(level, block, first lane, bounds) returns the nodes of a vector that need no descent.
template <class Channels, class TakeWhole, class AtPoints>
void descend(const PointTree& tree, Index depth, Index block, const float* center, float reach2,
             Channels channels, TakeWhole& take_whole, AtPoints& at_points) {
  const PointTree::Level& level = tree.levels[depth];
  const float* boxes = level.boxes(block);
  std::uint64_t open = 0;
  for (Index i = 0; i < kBlock; i += kLanes) {
    DistanceBounds bounds;
    for_each_index(channels, [&](auto c) {
      bounds.add(splat(center[c]), load(boxes + c * kBlock + i),
                 load(boxes + (channels + c) * kBlock + i));
    });
    if (const unsigned near = less_bits(bounds.nearest, splat(reach2)))
      open |= std::uint64_t{near & ~take_whole(level, block, i, bounds)} << i;
  }
  for (; open; open &= open - 1) {
    const Index child = block * kBlock + std::countr_zero(open);
    if (depth == 0)
      at_points(child);
    else
      descend(tree, depth - 1, child, center, reach2, channels, take_whole, at_points);
  }
}

template <class Channels>
class Window {
 public:
  Window(Context& context, const PointTree& tree, const WindowOptions& options, Channels channels)
      : tree_(tree),
        gaussian_(options.gaussian),
        channels_(channels),
        reach2_(squared_radius(options.bandwidth * (gaussian_ ? kGaussianReach : 1))),
        grain2_(squared_radius(options.bandwidth * kGaussianGrain)),
        falloff_(-0.5f * std::numbers::log2e_v<float> / squared_radius(options.bandwidth)),
        recent_((channels + 1) * kLanes, 0.f),
        sums_(channels + 1),
        pacer_(context) {}

  double density() const { return sums_[channels_]; }

  // Moves the centre to the mean of its window, and returns the squared length of that shift.
  double step(float* center) {
    center_ = center;
    std::ranges::fill(sums_, 0);
    auto take_whole = [&](const PointTree::Level& level, Index block, Index i, auto& bounds) {
      const Floats excess = gaussian_ ? squared_diagonals(level.boxes(block) + i) - grain2_
                                      : bounds.farthest - reach2_;
      const Floats weights = excess < 0 ? load(level.centroids.weights(block) + i) : Floats{};
      add<1>(level.centroids.values(block) + i, [&](Index) { return weights; });
      return less_bits(excess, Floats{});
    };
    auto at_points = [&](Index block) {
      const float* weights = tree_.points.weights(block);
      add<kBlock / kLanes>(tree_.points.values(block), [=](Index i) { return load(weights + i); });
    };
    descend(tree_, std::ssize(tree_.levels) - 1, 0, center, reach2_, channels_, take_whole,
            at_points);
    flush();
    double moved = 0;
    for (Index c = 0; c < channels_ && density() > 0; ++c)
      moved += std::pow(
          std::exchange(center[c], float(center[c] + sums_[c] / density())) - center[c], 2);
    return moved;
  }

 private:
  Floats squared_diagonals(const float* boxes) const {
    Floats sum{};
    for_each_index(channels_, [&](auto c) {
      const Floats side = load(boxes + (channels_ + c) * kBlock) - load(boxes + c * kBlock);
      sum = fma(side, side, sum);
    });
    return sum;
  }

  template <Index Vectors>
  [[gnu::flatten]] void add(const float* values, auto weights) {
    Floats masses[Vectors], total = load(&recent_[channels_ * kLanes]);
    for_each_constant<Vectors>([&](auto v) {
      const Floats apart = squared_distances(values + v * kLanes, kBlock, center_, channels_);
      masses[v] = apart < reach2_ ? weights(v * kLanes) : Floats{};
      if (gaussian_) masses[v] *= exp2(apart * falloff_);
      total += masses[v];
    });
    store(&recent_[channels_ * kLanes], total);
    for_each_index(channels_, [&](auto c) {
      Floats sum{};
      for_each_constant<Vectors>([&](auto v) {
        sum = fma(load(values + c * kBlock + v * kLanes) - center_[c], masses[v], sum);
      });
      store(&recent_[c * kLanes], load(&recent_[c * kLanes]) + sum);
    });
    if (++additions_ == 256) flush();
  }

  void flush() {
    for (Index c = 0; c <= channels_; ++c) {
      sums_[c] += sum_of(load(&recent_[c * kLanes]));
      store(&recent_[c * kLanes], Floats{});
    }
    pacer_.advance(std::exchange(additions_, 0) * channels_ + 1);
  }

  const PointTree& tree_;
  const bool gaussian_;
  const Channels channels_;
  const float reach2_, grain2_, falloff_;
  const float* center_ = nullptr;
  // Of the offsets from the centre times the weights, and then of the weights.
  const Buffer<float> recent_;
  std::vector<double> sums_;
  Index additions_ = 0;
  Pacer pacer_;
};

}  // namespace

std::unique_ptr<PointTree> build_tree(Context& context, const PointSet& points) {
  std::unique_ptr<PointTree> tree(new PointTree{points, {}});
  auto& levels = tree->levels;
  do {
    const PointTree::Level* under = levels.empty() ? nullptr : &levels.back();
    const PointSet& below = under ? under->centroids : points;
    const PointTree::Level& level = levels.emplace_back(below.blocks, points.channels);
    parallel_runs(context, level.centroids.blocks * kBlock, 512, [&](Index begin, Index end) {
      for (Index node = begin; node < end; ++node) {
        const Index block = std::min(node, below.blocks - 1);
        const float* low = under ? under->boxes(block) : below.values(block);
        summarize(below, block, low, under ? low + points.channels * kBlock : low, level, node);
      }
    });
  } while (levels.back().centroids.blocks > 1);
  return tree;
}

void shift_windows(Context& context, const PointTree& tree, const WindowOptions& options,
                   float* windows, Index count, double* densities, std::uint8_t* arrived) {
  const double tolerance2 = std::pow(options.tolerance * options.bandwidth, 2);
  const Index batch = std::clamp<Index>(count / (16 * context.workers()), 1, 64);
  parallel_runs(context, count, batch, [&](Index begin, Index end) {
    with_constant<1, 3>(tree.points.channels, [&](auto channels) {
      Window window(context, tree, options, channels);
      for (Index i = begin; i < end; ++i) {
        arrived[i] = false;
        for (Index step = 0; step < options.max_steps && !arrived[i]; ++step)
          arrived[i] = window.step(windows + i * channels) <= tolerance2;
        densities[i] = window.density();
      }
    });
  });
}

void choose_leaders(Context& context, const PointTree& tree, const std::int32_t* places,
                    double radius, std::int32_t* leaders) {
  const PointSet& points = tree.points;
  const float radius2 = squared_radius(radius);
  std::vector<std::int32_t> leader_of(points.blocks * kBlock, -1);
  std::vector<float> center(points.channels);
  Pacer pacer(context);
  for (std::int32_t turn = 0; turn < points.size; ++turn) {
    if (leader_of[places[turn]] < 0) {
      for (Index c = 0; c < points.channels; ++c) center[c] = points.at(places[turn], c);
      auto take_whole = [](auto&&...) { return 0u; };
      auto at_points = [&](Index block) {
        for (Index i = 0; i < kBlock; i += kLanes) {
          const Floats apart =
              squared_distances(points.values(block) + i, kBlock, center.data(), points.channels);
          const Ints old = load(&leader_of[block * kBlock + i]);
          store(&leader_of[block * kBlock + i],
                (apart < radius2 ? old : Ints{}) < 0 ? splat(turn) : old);
        }
        pacer.advance(4 * points.channels);
      };
      descend(tree, std::ssize(tree.levels) - 1, 0, center.data(), radius2, points.channels,
              take_whole, at_points);
    }
    leaders[turn] = leader_of[places[turn]];
  }
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(build_tree);
FASTSEG_PROVIDE(shift_windows);
FASTSEG_PROVIDE(choose_leaders);
