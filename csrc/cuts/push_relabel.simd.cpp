#include "cuts/push_relabel.hpp"

#include <algorithm>
#include <atomic>

#include "core/array.hpp"
#include "cuts/tile_rounds.hpp"

#include "core/simd.hpp"
#include "cuts/push_relabel_steps.hpp"

FASTSEG_SIMD_BEGIN
namespace {

constexpr Index kTileVectors = 64;  // A row of a tile's flags becomes one word.
constexpr Index kTileSize = 1024;   // In vectors, so that it stays in the second-level cache.
constexpr int kDischargeSweeps = 12, kRelaxSweeps = 1 << 14;  // At most, in one visit to a tile.

std::uint64_t raised_flags(const std::int8_t* flags) {
  std::uint64_t bits = 0;
  for (Index i = 0; i < kTileVectors; i += kLanesOf<std::int8_t>)
    bits |= less_bits(Vector<std::int8_t>{}, load(flags + i)) << i;
  return bits;
}

// Alternates exact labels (global relabelling) with sweeps that discharge every active vector.
// Boxes count columns in vectors.
template <class Capacity, int Arcs>
class PushRelabel {
 public:
  PushRelabel(Context& context, FlowGrid<Capacity>& network)
      : context_(context),
        network_(network),
        vectors_{network.grid.planes, network.grid.rows, ceil_div(network.grid.columns, kWidth)},
        flag_grid_{network.nodes.planes, network.nodes.rows,
                   round_up(vectors_.columns, kTileVectors) + 2},
        tiling_{vectors_, tile_extent()},
        labels_(network.size),
        active_(flag_grid_.size(), 0),
        unsettled_(flag_grid_.size(), 0),
        stale_(flag_grid_.size(), 0),
        rounds_(tiling_) {
    network.fill_frame(labels_.data(), Steps::kCutOff);
    steps_.excess = network.excess;
    steps_.labels = labels_.data();
    for (int k = 0; k < Arcs; ++k) {
      const Point offset = neighbor_offset(Arcs, k);
      steps_.residual[k] = network.residual[k];
      steps_.offsets[k] = network.offsets[k];
      steps_.flag_offsets[k] = flag_grid_.index({offset.plane, offset.row, 0});
    }
  }

  void solve(std::uint8_t* source_side) {
    // Excess that finds no deficit wanders until it is cut off, so the smaller side should move.
    const bool backward = source_side_is_larger();
    if (backward) steps_.reverse_arcs();
    // Easy problems are over in a few sweeps, after which more would only stir trapped excess.
    int sweeps = 2;
    for (Index work = relabel_all(backward); activate(); work = relabel_again()) {
      discharge(work, sweeps);
      sweeps = std::min(2 * sweeps, kDischargeSweeps);
    }
    // Backward, the nodes that reach a deficit are those that the source reaches.
    if (!backward) {
      steps_.reverse_arcs();
      relabel_all(true);
    }
    finish(source_side);
  }

 private:
  using Steps = PushRelabelSteps<Capacity, Arcs>;
  using Values = Vector<Capacity>;
  static constexpr Index kWidth = Steps::kWidth;

  // At least four rows and planes, which keeps alternate tiles apart.
  Point tile_extent() const {
    const Index rows = kTileSize / std::min(vectors_.columns, kTileVectors);
    if (!is_volume_neighborhood(Arcs)) return {1, rows, kTileVectors};
    const Index planes = std::min(vectors_.planes, static_cast<Index>(std::sqrt(rows)));
    return {planes, rows / planes, kTileVectors};
  }

  Index node_at(Point p) const { return network_.node({p.plane, p.row, p.column * kWidth}); }
  Index flag_at(Point p) const { return flag_grid_.index(p + Point{network_.frame().plane, 1, 1}); }

  // Calls visit(node, flag index) for each vector of the tile.
  void for_each_vector(Box tile, auto&& visit) const {
    for_each_row(tile, [&](Point start) {
      const Index node = node_at(start), flag = flag_at(start);
      for (Index i = 0; i < tile.extent().column; ++i) visit(node + i * kWidth, flag + i);
    });
  }

  // The same for those with a raised flag, a row at a time, in either direction.
  Index for_each_flagged(Box tile, const Buffer<std::int8_t>& flags, bool upward,
                         auto&& visit) const {
    const Point extent = tile.extent();
    const Index sign = upward ? -1 : 1;
    const Point first =
        upward ? tile.begin + Point{extent.plane - 1, extent.row - 1, 0} : tile.begin;
    Index visits = 0;
    for (Index plane = 0; plane < extent.plane; ++plane) {
      const Point start = first + Point{sign * plane, 0, 0};
      Index node = node_at(start), flag = flag_at(start);
      for (Index row = 0; row < extent.row; ++row) {
        std::uint64_t raised =
            raised_flags(&flags[flag]) & ~std::uint64_t{0} >> (kTileVectors - extent.column);
        for (visits += std::popcount(raised); raised; raised &= raised - 1) {
          const Index i = std::countr_zero(raised);
          visit(node + i * kWidth, flag + i);
        }
        node += sign * network_.nodes.columns, flag += sign * flag_grid_.columns;
      }
    }
    return visits;
  }

  Index sum_over_tiles(auto&& count) const {
    std::atomic<Index> sum = 0;
    parallel_for(context_, tiling_, [&](Box tile) { sum += count(tile); });
    return sum;
  }

  // Sweeps each waiting tile down and up while it is in cache.
  Index run_round(const Buffer<std::int8_t>& flags, int sweeps, auto step) {
    return rounds_.run_round(context_, [&](Box tile) __attribute__((flatten)) {
      const Steps steps = steps_;  // A copy, which stores to flags cannot alias.
      std::int8_t* const first_flag = flags.data();
      TileRounds::Outcome outcome;
      for (int sweep = 0; sweep < sweeps; ++sweep) {
        const Index visits = for_each_flagged(tile, flags, sweep % 2, [&](Index node, Index flag) {
          step(steps, Cursor{node, first_flag + flag}, flag);
        });
        // Looking through the flags takes time too, and is most of it when few are raised.
        outcome.work += visits + tile.extent().plane * tile.extent().row / 4;
        outcome.changed |= visits > 0;
        outcome.unfinished = visits > 0;
        if (visits == 0) break;
      }
      return outcome;
    });
  }

  // By area. Where only seeds have terminals, their interior takes no part: then by outline.
  bool source_side_is_larger() const {
    const auto balance = [](Values surplus, unsigned lanes) {
      return std::popcount(less_bits(Values{}, surplus) & lanes) -
             std::popcount(less_bits(surplus, Values{}) & lanes);
    };
    std::atomic<Index> by_area = 0;
    const Index with_terminal = sum_over_tiles([&](Box tile) {
      Index count = 0, sum = 0;
      for_each_vector(tile, [&](Index node, Index) {
        const Values surplus = load(network_.excess + node);
        count += std::popcount(nonzero_bits(surplus));
        sum += balance(surplus, ~0u);
      });
      by_area += sum;
      return count;
    });
    if (2 * with_terminal > network_.grid.size()) return by_area > 0;
    return 0 < sum_over_tiles([&](Box tile) {
             Index sum = 0;
             for_each_vector(tile, [&](Index node, Index) {
               for (int k = 0; k < Arcs; ++k)
                 sum +=
                     balance(load(network_.excess + node),
                             less_bits(Values{}, load(network_.residual[k] + node)) &
                                 ~nonzero_bits(load(network_.excess + node + steps_.offsets[k])));
             });
             return sum;
           });
  }

  // Forgets a vector's labels. It is unsettled if some node's label is yet to be found.
  void reset(Index node, Index flag, Values surplus, unsigned may_reach) const {
    store(labels_.data() + node, surplus < 0 ? Values{} : splat(Steps::kCutOff));
    unsettled_[flag] = stale_[flag] = (may_reach & ~less_bits(surplus, Values{})) != 0;
  }

  Index relabel_all(bool swap_terminals) {
    parallel_for(context_, tiling_, [&](Box tile) {
      for_each_vector(tile, [&](Index node, Index flag) {
        Values surplus = load(network_.excess + node);
        if (swap_terminals) store(network_.excess + node, surplus = -surplus);
        reset(node, flag, surplus, (1u << kWidth) - 1);
      });
    });
    return spread_labels() + vectors_.size();
  }

  // A node that is cut off stays so, and a deficit keeps label 0. Most vectors soon hold no other.
  Index relabel_again() {
    const Index resets = sum_over_tiles([&](Box tile) {
      for_each_flagged(tile, active_, false, [&](Index, Index flag) { unsettled_[flag] = 1; });
      return for_each_flagged(tile, unsettled_, false, [&](Index node, Index flag) {
        reset(node, flag, load(network_.excess + node),
              less_bits(load(labels_.data() + node), splat(Steps::kCutOff)));
      });
    });
    return spread_labels() + resets;
  }

  Index spread_labels() {
    Index work = 0;
    for (rounds_.enlist_all(); !rounds_.empty();)
      work += run_round(stale_, kRelaxSweeps,
                        [](const Steps& steps, Cursor at, Index) { steps.relax(at); });
    return work;
  }

  // Whether any excess can still reach a deficit.
  bool activate() const {
    return sum_over_tiles([&](Box tile) {
      Index count = 0;
      for_each_flagged(tile, unsettled_, false, [&](Index node, Index flag) {
        const Values surplus = load(network_.excess + node), label = load(&labels_[node]);
        count += active_[flag] = Steps::active_bits(surplus, label) != 0;
      });
      return count;
    });
  }

  // Goes on for about as long as the last relabelling took, since labels go stale on the way.
  void discharge(Index relabel_work, int sweeps) {
    Index budget = relabel_work + vectors_.size() / 16;
    std::int8_t* unsettled = unsettled_.data();
    for (rounds_.enlist_all(); !rounds_.empty() && budget > 0;)
      budget -= run_round(active_, sweeps, [=](const Steps& steps, Cursor at, Index flag) {
        unsettled[flag] = 1;
        steps.discharge(at);
      });
  }

  // Writes the cut, and swaps the terminals back.
  void finish(std::uint8_t* source_side) const {
    const Grid grid = network_.grid;
    parallel_for(context_, light_bands(grid), [&](Box box) {
      for_each_row(box, [&](Point start) {
        const Capacity* __restrict labels = &labels_[network_.node(start)];
        Capacity* __restrict excess = network_.excess + network_.node(start);
        std::uint8_t* __restrict side = source_side + grid.index(start);
        for (Index i = 0, count = box.extent().column; i < count; ++i)
          side[i] = labels[i] < Steps::kCutOff, excess[i] = -excess[i];
      });
    });
  }

  Context& context_;
  FlowGrid<Capacity>& network_;
  const Grid vectors_, flag_grid_;
  const Tiling tiling_;
  const Buffer<Capacity> labels_;
  // Flags, one a vector: to be discharged; to be reset by the next relabelling; to be relaxed.
  const Buffer<std::int8_t> active_, unsettled_, stale_;
  TileRounds rounds_;
  Steps steps_;
};

}  // namespace

template <class Capacity>
void push_relabel(Context& context, FlowGrid<Capacity>& network, std::uint8_t* source_side) {
  with_one_of<4, 8, 6, 18, 26>(network.arcs, [&](auto arcs) {
    PushRelabel<Capacity, arcs>(context, network).solve(source_side);
  });
}

template void push_relabel(Context&, FlowGrid<std::int32_t>&, std::uint8_t*);
template void push_relabel(Context&, FlowGrid<std::int64_t>&, std::uint8_t*);

FASTSEG_SIMD_END

FASTSEG_PROVIDE(push_relabel<std::int32_t>);
FASTSEG_PROVIDE(push_relabel<std::int64_t>);
