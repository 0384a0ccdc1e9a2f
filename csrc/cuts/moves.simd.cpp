#include "cuts/moves.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <vector>

#include "cuts/move_networks.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Each site chooses between two labels: `off` on the sink's side of the cut, `on` on the source's.
// In an expansion `second` is no label, so a site keeps its own or takes `first`.
template <class Capacity>
struct Move {
  Capacity first, second;

  bool is_swap() const { return second >= 0; }
  template <class T>
  T off(T label) const {
    return is_swap() ? (label == first ? T{} + second : label) : label;
  }
  template <class T>
  T on(T label) const {
    return is_swap() ? (label == second ? T{} + first : label) : T{} + first;
  }
};

// A 32-bit energy is whole and small. In a 64-bit one the table holds the bits of doubles, so that
// only the product is rounded and a few huge entries do not coarsen the others.
template <class Capacity>
Capacity table_entry(double cost) {
  if constexpr (sizeof(Capacity) == 4)
    return static_cast<Capacity>(cost);
  else
    return std::bit_cast<Capacity>(cost);
}
Ints edge_costs(Ints weights, Ints entries, double) { return weights * entries; }
Longs edge_costs(Longs weights, Longs entries, double limit) {
  const Doubles product = __builtin_convertvector(weights, Doubles) * Doubles(entries);
  return __builtin_convertvector(min(product, splat(limit)), Longs);
}

template <class Capacity, class Network>
class CutMoves final : public MoveMaker {
 public:
  CutMoves(Context& context, const MoveEnergy& energy, const std::int32_t* labels)
      : sites_(energy.unary.grid),
        label_count_(static_cast<Capacity>(energy.unary.channels)),
        network_(context, energy),
        edge_limit_(energy.edge_limit),
        pairwise_(Index{label_count_} * label_count_),
        unary_(filled<Capacity>(context, label_count_ * network_.site_slots)),
        labels_(filled<Capacity>(context, network_.site_slots)),
        current_(filled<Capacity>(context, network_.site_slots)),
        imbalances_(filled<Capacity>(context, label_count_ * network_.edge_slots)),
        to_tail_(filled<Capacity>(context, network_.edge_slots)),
        to_head_(filled<Capacity>(context, network_.edge_slots)),
        chosen_(sites_.size()) {
    std::transform(energy.pairwise, energy.pairwise + pairwise_.size(), pairwise_.begin(),
                   table_entry<Capacity>);
    with_element_type(energy.unary, [&]<class T>(T) {
      parallel_for(context, bands(sites_, 1 << 12), [&](Box box) {
        for_each_point(box, [&](Point p) { round_site<T>(energy, p, labels[sites_.index(p)]); });
      });
    });
  }

  Index expand(Context& context, int label) override { return make(context, {label, -1}, label); }

  // Swaps whose labels have the same sum share no label, so no edge, and can share their memory.
  Index swap(Context& context, int a, int b) override {
    return make(context, {a, b}, (a + b) % label_count_);
  }

  void read_labels(std::int32_t* labels) const override {
    for_each_point(sites_.box(), [&](Point p) {
      *labels++ = static_cast<std::int32_t>(labels_[network_.site_slot(p)]);
    });
  }

 private:
  using Values = Vector<Capacity>;

  Capacity* unary(Index label) const { return &unary_[label * network_.site_slots]; }

  template <class T>
  void round_site(const MoveEnergy& energy, Point p, std::int32_t label) {
    const Index slot = network_.site_slot(p);
    labels_[slot] = label;
    if (energy.grid.mask && !*energy.grid.mask.at(p)) return;
    const Rounding rounding{true, energy.unary_scale, energy.unary_limit, 0};
    const auto cost = [&](Index l) { return read<T>(energy.unary.at(p, l)); };
    T least = cost(0);
    for (Index l = 1; l < label_count_; ++l) least = std::min(least, cost(l));
    for (Index l = 0; l < label_count_; ++l) {
      // Integers are subtracted exactly, and without overflow.
      using Wide = std::conditional_t<std::is_integral_v<T>, std::uint64_t, double>;
      const auto extra = static_cast<double>(Wide(cost(l)) - Wide(least));
      unary(l)[slot] = rounding.arc<Capacity>(extra) * (cost(l) == kInfinity ? 2 : 1);
    }
    current_[slot] = unary(label)[slot];
  }

  // A move starts from the flow that it last ended with, which by then is nearly right (Alahari,
  // Kohli and Torr 2008). What is kept of an edge is its backward less its forward residual.
  Index make(Context& context, Move<Capacity> move, Index memory) {
    Capacity* imbalances = &imbalances_[memory * network_.edge_slots];
    price_edges(context, move, imbalances);
    const Capacity *labels = labels_.data(), *current = current_.data();
    const Capacity *first = unary(move.first), *second = unary(std::max<Capacity>(move.second, 0));
    network_.set_excess(context, to_tail_.data(), to_head_.data(), [=](Index site) {
      const auto cost = [&](Values label) {
        const Values other = label == move.second ? load(second + site) : load(current + site);
        return label == move.first ? load(first + site) : other;
      };
      return cost(move.off(load(labels + site))) - cost(move.on(load(labels + site)));
    });
    network_.solve(context, chosen_.data());
    network_.read_edges(context, [=](Index edge, Residuals<Capacity> left) {
      const Values imbalance = left.backward - left.forward;
      store(imbalances + edge,
            left.backward + left.forward > 0 ? imbalance : load(imbalances + edge));
    });
    return apply(context, move);
  }

  // An edge's four costs are a constant, a gain for each end, and two arcs of which only the sum is
  // fixed. Raising a negative sum to 0 overstates one mixed case, and none where both ends agree.
  void price_edges(Context& context, Move<Capacity> move, const Capacity* imbalances) {
    const Capacity *table = pairwise_.data(), *weights = network_.weights.data();
    const double limit = edge_limit_;
    Capacity *to_tail = to_tail_.data(), *to_head = to_head_.data();
    const Capacity count = label_count_;
    network_.price_edges(context, labels_.data(), [=](Index edge, Values tail, Values head) {
      const bool uniform = !(nonzero_bits(tail - tail[0]) | nonzero_bits(head - head[0]));
      const auto cost = [&](Values a, Values b) {
        const Values entry = a * count + b;
        return edge_costs(load(weights + edge),
                          uniform ? splat(table[entry[0]]) : gather(table, entry), limit);
      };
      const Values neither = cost(move.off(tail), move.off(head));
      const Values tail_only = cost(move.on(tail), move.off(head));
      const Values head_only = cost(move.off(tail), move.on(head));
      const Values both = cost(move.on(tail), move.on(head));
      const Values sum = max(tail_only + head_only - neither - both, Values{});
      const Values forward = min(max((sum - load(imbalances + edge)) >> 1, Values{}), sum);
      const Values tail_gain = forward + neither - tail_only;
      store(to_tail + edge, tail_gain);
      store(to_head + edge, neither - both - tail_gain);
      return Residuals<Capacity>{forward, sum - forward};
    });
  }

  Index apply(Context& context, Move<Capacity> move) {
    std::atomic<Index> changes = 0;
    parallel_for(context, light_bands(sites_), [&](Box box) {
      for_each_row(box, [&](Point start) {
        const Index slot = network_.site_slot(start), count = box.extent().column;
        const std::uint8_t* __restrict chosen = &chosen_[sites_.index(start)];
        const Capacity* __restrict first = unary(move.first) + slot;
        const Capacity* __restrict second = unary(std::max<Capacity>(move.second, 0)) + slot;
        Capacity* __restrict labels = &labels_[slot], * __restrict current = &current_[slot];
        Capacity changed = 0;
        for (Index i = 0; i < count; ++i) {
          const Capacity on = move.on(labels[i]), off = move.off(labels[i]);
          const Capacity label = chosen[i] ? on : off, costs[] = {first[i], second[i], current[i]};
          changed += label != labels[i];
          labels[i] = label;
          current[i] = label == move.first ? costs[0] : label == move.second ? costs[1] : costs[2];
        }
        if (changed) changes += changed;
      });
    });
    return changes;
  }

  const Grid sites_;
  const Capacity label_count_;
  Network network_;
  const double edge_limit_;
  std::vector<Capacity> pairwise_;
  // By site slot: each label's cost; the site's label, and the cost of that.
  const Buffer<Capacity> unary_, labels_, current_;
  const Buffer<Capacity> imbalances_, to_tail_, to_head_;  // By edge slot.
  const Buffer<std::uint8_t> chosen_;
};

template <class Capacity>
std::unique_ptr<MoveMaker> make_for(Context& context, const MoveEnergy& energy,
                                    const std::int32_t* labels) {
  if (energy.graph)
    return std::make_unique<CutMoves<Capacity, GraphMoveNetwork<Capacity>>>(context, energy,
                                                                            labels);
  return std::make_unique<CutMoves<Capacity, GridMoveNetwork<Capacity>>>(context, energy, labels);
}

}  // namespace

std::unique_ptr<MoveMaker> make_move_maker(Context& context, const MoveEnergy& energy,
                                           const std::int32_t* labels) {
  return energy.fits_32_bits ? make_for<std::int32_t>(context, energy, labels)
                             : make_for<std::int64_t>(context, energy, labels);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(make_move_maker);
