#include "paths/backtracking.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "core/groups.hpp"
#include "core/thread_pool.hpp"
#include "paths/tight_walk.hpp"

namespace fastseg {
namespace {

constexpr std::int32_t kUnknownSource = -2;

template <class Model>
class FieldTracer {
 public:
  FieldTracer(Context& context, const Model& model, const double* distance, bool bottleneck,
              std::uint8_t* directions, std::int32_t* nearest)
      : context_(context),
        model_(model),
        distance_(distance),
        bottleneck_(bottleneck),
        directions_(directions),
        nearest_(nearest) {}

  // Gives directions to the pixels that lie level with those that already have one.
  void cross_free_ground(std::span<const Index> shores, std::span<const Index> sources) const {
    TightWalk walk(context_, model_, directions_);
    const auto wanted = [&](Index from, Index to, double step) {
      return directions_[to] == kUnreached && is_tight(from, to, step);
    };
    Pacer pacer(context_);
    for (const std::span<const Index> pixels : {shores, sources}) {
      for (const Index i : pixels) {
        bool leads_on = false;
        model_.for_each_price(model_.grid.point(i), i, [&](int k, double step) {
          leads_on |= wanted(i, i + model_.offsets[k], step);
        });
        if (leads_on) walk.start_at(i);
        pacer.advance();
      }
    }
    while (!walk.template advance<false>(wanted).empty()) {
    }
  }

  // Threads that meet on a path write the same source to it.
  void follow_to_sources() const {
    const auto source_of = [&](Index i) { return std::atomic_ref(nearest_[i]); };
    const auto next = [&](Index i) { return i + model_.offsets[directions_[i] - 1]; };
    parallel_runs(context_, model_.grid.size(), [&](Index begin, Index end) {
      for (Index first = begin; first < end; ++first) {
        Index known = first;
        std::int32_t source;
        while ((source = source_of(known).load(std::memory_order_relaxed)) == kUnknownSource)
          known = next(known);
        for (Index i = first; i != known; i = next(i))
          source_of(i).store(source, std::memory_order_relaxed);
      }
    });
  }

  // Gives each pixel to the first of the sources that tie for it. Such ties start at pixels for
  // which may_be_tied(index) holds.
  void settle_ties(Index source_count, auto may_be_tied) const {
    const Tiling tiling = light_bands(model_.grid);
    std::vector<std::vector<std::pair<std::int32_t, Index>>> parts(tiling.size());
    parallel_for(context_, tiling.size(), [&](Index band) {
      for_each_point(tiling[band], [&](Point p) {
        const Index i = model_.grid.index(p);
        if (!may_be_tied(i)) return;
        const auto from = [&](int k) { return i + model_.offsets[k]; };
        model_.template for_each_step<true>(
            p, i, [&](int k, double step) { return takes(from(k), i, step); },
            [&](int k, double) { parts[band].emplace_back(nearest_[from(k)], from(k)); });
      });
    });
    const Groups<Index> claims(source_count, [&](auto add) {
      for (const auto& part : parts) {
        context_.checkpoint();
        for (const auto& [source, pixel] : part) add(source, pixel);
      }
    });

    TightWalk walk(context_, model_, directions_);
    const auto wanted = [&](Index from, Index to, double step) { return takes(from, to, step); };
    for (Index source = 0; claims.starts[source] < std::ssize(claims.items); ++source) {
      for (const Index pixel : claims[source])
        if (nearest_[pixel] == source) walk.start_at(pixel);
      for (bool is_growing = true; std::exchange(is_growing, false);)
        for (const auto& taken : walk.template advance<false>(wanted))
          nearest_[taken.index] = std::int32_t(source), is_growing = true;
    }
  }

 private:
  bool is_tight(Index from, Index to, double step) const {
    return (extended(distance_[from], step, bottleneck_) <= distance_[to]) &
           (distance_[to] < kInfinity);
  }
  bool takes(Index from, Index to, double step) const {
    return nearest_[from] < nearest_[to] && is_tight(from, to, step);
  }

  Context& context_;
  const Model& model_;
  const double* const distance_;
  const bool bottleneck_;
  std::uint8_t* const directions_;
  std::int32_t* const nearest_;
};

// Takes trace_downhill's flags off the codes. Returns the pixels that were beside level ground, and
// sets a bit of `tied` for each that was tied.
std::vector<Index> take_flags(Context& context, Index size, std::uint8_t* directions,
                              std::vector<std::uint8_t>& tied) {
  return parallel_collect<Index>(context, light_bands({1, 1, size}), [&](Box run, auto& shores) {
    const Index begin = run.begin.column, count = run.extent().column;
    std::uint8_t* __restrict codes = directions + begin;
    std::uint8_t any = 0;
    for (Index i = 0; i < count; ++i) any |= codes[i];
    for (Index i = 0; i < count && any & kBesideLevel; ++i)
      if (codes[i] & kBesideLevel) shores.push_back(begin + i);
    for (Index i = 0; i < count && any & kTied && !tied.empty(); ++i)
      tied[(begin + i) >> 3] |= codes[i] / kTied << (i & 7);
    for (Index i = 0; i < count; ++i) codes[i] &= kRoot;
  });
}

}  // namespace

void trace_field(Context& context, const CostMap& map, const double* distance, bool bottleneck,
                 std::span<const Index> sources, std::uint8_t* directions, std::int32_t* nearest) {
  const Index size = map.grid.size();
  const bool several = sources.size() > 1;
  const std::int32_t reached = several ? kUnknownSource : 0;
  std::vector<std::uint8_t> tied(several ? ceil_div(size, 8) : 0, bottleneck ? 0xff : 0);
  std::vector<Index> shores;
  if (bottleneck) {
    std::fill_n(directions, size, kUnreached);
    for (Index i = 0; i < size; ++i) nearest[i] = distance[i] < kInfinity ? reached : -1;
  } else {
    trace_downhill(context, map, distance, reached, directions, nearest);
    shores = take_flags(context, size, directions, tied);
  }
  for (std::int32_t source = 0; source < std::ssize(sources); ++source) {
    if (std::exchange(directions[sources[source]], kRoot) != kRoot)
      nearest[sources[source]] = source;
  }
  with_step_model(map, [&](const auto& model) {
    const FieldTracer tracer(context, model, distance, bottleneck, directions, nearest);
    tracer.cross_free_ground(shores, sources);
    if (!several) return;
    tracer.follow_to_sources();
    tracer.settle_ties(std::ssize(sources), [&](Index i) {
      return tied[i >> 3] >> (i & 7) & 1 || directions[i] == kRoot;
    });
  });
}

std::vector<Index> follow_directions(Grid grid, int neighbors, const std::uint8_t* directions,
                                     Index first) {
  std::vector<Index> path{first};
  for (int code; (code = directions[path.back()]) != kRoot;)
    path.push_back(path.back() + grid.index(neighbor_offset(neighbors, code - 1)));
  return path;
}

}  // namespace fastseg
