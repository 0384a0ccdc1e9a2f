#include "paths/best_first.hpp"

#include <optional>

#include "paths/bucket_queue.hpp"
#include "paths/heuristic.hpp"
#include "paths/open_list.hpp"

namespace fastseg {
namespace {

constexpr double kMostBuckets = 64;

// A point in 64 bits, which spares the search its divisions. Linear, like Grid::index.
class PackedPoints {
 public:
  explicit PackedPoints(Grid grid)
      : row_shift_(std::bit_width<std::uint64_t>(grid.columns)),
        plane_shift_(row_shift_ + std::bit_width<std::uint64_t>(grid.rows)) {}

  std::uint64_t pack(Point p) const {
    return (p.plane << plane_shift_) + (p.row << row_shift_) + p.column;
  }
  template <bool Volume>
  Point unpack(Index bits) const {
    const Index in_plane = Volume ? bits & ((Index{1} << plane_shift_) - 1) : bits;
    return {Volume ? bits >> plane_shift_ : 0, in_plane >> row_shift_,
            bits & ((Index{1} << row_shift_) - 1)};
  }

 private:
  int row_shift_, plane_shift_;
};

// A closed pixel's distance is negated, so it needs no flag, and no step improves it unless closed
// pixels are to be reopened. `Custom` turns on all that plain A* does without.
template <bool Custom, class Model, class Open>
class Search {
 public:
  Search(Context& context, const Model& model, Open&& open, const PixelSet& sources,
         const PixelSet& goals, SearchRules rules, const std::optional<Heuristic>& heuristic,
         double* distance)
      : model_(model),
        open_(std::move(open)),
        goals_(goals),
        rules_(rules),
        heuristic_(heuristic),
        points_(model.grid),
        distance_(distance),
        last_key_(Custom || !Open::kIsSorted ? kInfinity : rules.limit * (1 + 1e-9)),
        pacer_(context) {
    for (const Index source : sources.pixels)
      enlist(model.grid.point(source), source, 0), pacer_.advance();
  }

  // These return the number of expansions.
  Index run() {
    expand_in_order(std::numeric_limits<Index>::max());
    return expanded_;
  }

  // A* keeps to the order of its keys for a while, which on even ground is all that it needs. Then
  // it takes a band of keys at a time, and within that goes by distance, as Dijkstra's algorithm
  // does. That is exact too, since keys never fall along a cheapest path.
  Index run_in_batches(const CostMap& map) {
    if (!heuristic_) return expand_in_batches(map), expanded_;
    const Grid grid = model_.grid;
    if (!expand_in_order(4 * (grid.planes + grid.rows + grid.columns))) return expanded_;
    while (const auto entry = open_.pop(closed_test())) postponed_.push_back(*entry);
    is_by_distance_ = true;
    double width = std::max(4 * map.least * shortest_step(), 1e-300);
    while (open_band(width)) {
      const Index before = expanded_;
      if (!expand_in_batches(map)) break;
      const double wanted = std::max(kBandShare * double(expanded_), 1024.);
      width *= std::clamp(wanted / double(expanded_ - before + 1), 0.5, 3.);
    }
    return expanded_;
  }

 private:
  static constexpr int kNeighbors = Model::kNeighbors;
  // Of the expansions so far. The last band may be expanded in vain.
  static constexpr double kBandShare = 0.25;

  // Both return false once the search is over.
  [[gnu::flatten]] bool expand_in_order(Index most) {
    while (expanded_ < most)
      if (const auto entry = open_.pop(closed_test()); !entry || !expand(*entry)) return false;
    return true;
  }

  // Most entries of a bin cannot give rise to a distance within it, so their order does not matter
  // (Crauser et al. 1998). Once the others are done, they are expanded without a heap or a branch.
  [[gnu::flatten]] bool expand_in_batches(const CostMap& map) {
    const double share = map.is_plain() ? shortest_step() / 2 : 0;
    const auto is_stale = [&](OpenEntry entry) {
      __builtin_prefetch(model_.costs + model_.grid.index(point_of(entry)));
      return is_closed(entry);
    };
    const auto needs_order = [&](OpenEntry entry) {
      const Point p = point_of(entry);
      const Index i = model_.grid.index(p);
      for (const Index beside : {i - model_.grid.columns, i + model_.grid.columns})
        __builtin_prefetch(distance_ + beside), __builtin_prefetch(model_.costs + beside);
      const double key = std::bit_cast<double>(entry.key);
      const double next_key = key * (1 - 1e-12) + share * (model_.costs[i] + map.least);
      return open_.is_due(next_key) | (key > last_key_) | goals_.box.contains(p);
    };
    for (std::vector<OpenEntry> batch; open_.open_bin(is_stale, needs_order, batch);) {
      while (const auto entry = open_.pop_due(is_stale, batch))
        if (!expand(*entry)) return false;
      expand_all(batch);
    }
    return true;
  }

  // Takes up the postponed entries whose keys are within `width` of the least, if there are any.
  bool open_band(double width) {
    std::erase_if(postponed_, closed_test());
    if (postponed_.empty()) return false;
    const double least =
        std::bit_cast<double>(std::ranges::min(postponed_, {}, &OpenEntry::key).key);
    if (least > last_key_) return false;
    ceiling_ = std::min(least + width, last_key_);
    open_.restart();
    std::erase_if(postponed_, [&](OpenEntry entry) {
      const bool is_due = std::bit_cast<double>(entry.key) <= ceiling_;
      if (is_due) open_.push(distance_[model_.grid.index(point_of(entry))], entry.node);
      return is_due;
    });
    pacer_.advance(std::ssize(postponed_));
    return true;
  }

  double shortest_step() const { return std::ranges::min(model_.steps, {}, &Step::length).length; }

  Point point_of(OpenEntry entry) const {
    return points_.unpack<is_volume_neighborhood(kNeighbors)>(entry.node);
  }
  bool is_closed(OpenEntry entry) const {
    return std::signbit(distance_[model_.grid.index(point_of(entry))]);
  }
  auto closed_test() const {
    return [this](OpenEntry entry) { return is_closed(entry); };
  }
  double estimate(Point p) const { return heuristic_ ? heuristic_->at<kNeighbors>(p) : 0; }

  void enlist(Point p, Index i, double reached) {
    distance_[i] = reached;
    const double ahead =
        Custom && rules_.estimates ? rules_.weight * rules_.estimates[i] : estimate(p);
    if (Custom) has_met_goal_ |= rules_.stops_early && goals_.contains(p, i);
    if (!Custom && is_by_distance_)
      admit(reached, reached + ahead, points_.pack(p));
    else if (!Custom || ahead < kInfinity)
      open_.push(extended(reached, ahead, Custom && rules_.bottleneck), points_.pack(p));
  }

  void admit(double reached, double key, std::uint64_t node) {
    if (key <= ceiling_)
      open_.push(reached, node);
    else
      postponed_.push_back({std::bit_cast<std::uint64_t>(key), node});
  }

  // Returns false instead if the search is over.
  bool expand(OpenEntry entry) {
    if (has_met_goal_ || std::bit_cast<double>(entry.key) > last_key_) return false;
    const Point p = point_of(entry);
    const Index i = model_.grid.index(p);
    const double here = distance_[i];
    distance_[i] = -here;
    if (goals_.contains(p, i)) {
      if (heuristic_ || rules_.estimates || !Open::kIsSorted) return false;
      last_key_ = here;  // Ties are still expanded: across free ground one may have fewer steps.
    }
    const bool bottleneck = Custom && rules_.bottleneck;
    // Our own heuristic is consistent, so even weighted it keeps its bound without. And a pixel
    // that is closed under a bottleneck is already below the goal's.
    const bool reopens = Custom && rules_.estimates && !rules_.bottleneck;
    model_.for_each_step(
        p, i,
        [&](int k, double step) {
          const double known = distance_[i + model_.offsets[k]];
          return extended(here, step, bottleneck) < (reopens ? std::abs(known) : known);
        },
        [&](int k, double step) {
          if (const double reached = extended(here, step, bottleneck); reached <= rules_.limit)
            enlist(p + model_.steps[k].offset, i + model_.offsets[k], reached);
        });
    pacer_.advance(), ++expanded_;
    return true;
  }

  void expand_all(const std::vector<OpenEntry>& batch) {
    constexpr Index kRoom = 256;
    struct {
      double distance;
      std::uint64_t node;
    } found[kRoom + kNeighbors];
    std::array<std::uint64_t, kNeighbors> moves;
    for (int k = 0; k < kNeighbors; ++k) moves[k] = points_.pack(model_.steps[k].offset);
    for (auto entry = batch.begin(); entry != batch.end(); pacer_.advance(kRoom)) {
      Index count = 0;
      for (; entry != batch.end() && count < kRoom; ++entry) {
        const std::uint64_t node = entry->node;
        const Point p = point_of(*entry);
        double* const own = distance_ + model_.grid.index(p);
        const double here = *own;
        if (std::signbit(here)) continue;
        *own = -here, ++expanded_;
        model_.for_each_price(p, own - distance_, [&](int k, double step) {
          double& known = own[model_.offsets[k]];
          const double reached = here + step, before = known;
          found[count] = {reached, node + moves[k]};
          count += reached < before;
          known = reached < before ? reached : before;
        });
      }
      for (const auto [reached, node] : std::span(found, count)) {
        const Point p = point_of({0, node});
        if (reached <= rules_.limit) [[likely]]
          admit(reached, reached + estimate(p), node);
        else if (double& known = distance_[model_.grid.index(p)]; known == reached)
          known = kInfinity;
      }
    }
  }

  const Model model_;
  Open open_;
  const PixelSet& goals_;
  const SearchRules rules_;
  const std::optional<Heuristic> heuristic_;
  const PackedPoints points_;
  double* const distance_;
  double last_key_;
  double ceiling_ = kInfinity;        // Of the keys in the current band.
  std::vector<OpenEntry> postponed_;  // Those above it.
  bool has_met_goal_ = false, is_by_distance_ = false;
  Index expanded_ = 0;
  Pacer pacer_;
};

}  // namespace

Index best_first(Context& context, const CostMap& map, const PixelSet& sources,
                 const PixelSet& goals, const SearchRules& rules, double* distance) {
  std::optional<Heuristic> heuristic;
  // On even ground many paths tie but for rounding. Leaning toward the goal by a hair, 1.5e-11 of
  // the path's cost at most, follows one of them and not all.
  if (!goals.pixels.empty() && rules.weight * map.least > 0 && !rules.estimates &&
      !rules.bottleneck)
    heuristic.emplace(map, goals.box, rules.weight * (1 + 0x1p-36));
  const bool is_custom =
      rules.bottleneck || rules.stops_early || rules.estimates || rules.weight > 1;
  Index expanded = 0;
  with_step_model(map, [&](const auto& model) {
    const auto [shortest, longest] = std::ranges::minmax(model.steps, {}, &Step::length);
    const double cheapest = map.least * shortest.length, dearest = map.greatest * longest.length;
    const auto search = [&]<bool Custom, class Open>(std::bool_constant<Custom>, Open&& open) {
      return Search<Custom, std::decay_t<decltype(model)>, Open>(
          context, model, std::move(open), sources, goals, rules,
          Open::kIsSorted ? heuristic : std::nullopt, distance);
    };
    if (is_custom)
      expanded = search(std::true_type{}, OpenList()).run();
    else if (rules.may_use_buckets && cheapest > 1e-290 && dearest < kMostBuckets * cheapest)
      expanded = search(std::false_type{}, BucketQueue(cheapest, dearest)).run();
    else
      expanded = search(std::false_type{}, OpenList()).run_in_batches(map);
  });
  if (goals.pixels.empty())
    for (Index i = 0; i < map.grid.size(); ++i) distance[i] = std::abs(distance[i]);
  return expanded;
}

}  // namespace fastseg
