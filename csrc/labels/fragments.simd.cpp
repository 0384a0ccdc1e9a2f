#include "labels/fragments.hpp"

#include <atomic>

#include "labels/pieces.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Id = Pieces::Id;

// Groups of pieces grow in Boruvka's rounds, each of which at least halves those that are loose.
// A group is settled once it holds one of the pieces that are kept.
class Absorption {
 public:
  Absorption(Context& context, const Pieces& pieces, const std::vector<Id>& labels,
             const float* means, Index channels, Index count)
      : context_(context),
        pieces_(pieces),
        labels_(labels),
        channels_(channels),
        means_(means),
        sets_(pieces.count()),
        groups_(pieces.count()),
        settled_(pieces.count()),
        loose_runs_(pieces.parts) {
    keep_largest(count);
    std::iota(groups_.begin(), groups_.end(), 0);
    pieces.for_each_run([&](Index part, Pieces::Run run) {
      if (!settled_[pieces.piece_of_run[run.number]]) loose_runs_[part].push_back(run);
    });
    while (join_neighbors()) {
    }
  }

  // For each piece, its region from 1, or 0.
  std::vector<Id> regions() const {
    std::vector<Id> numbers(pieces_.count());
    for (Id piece = 0, count = 0; piece < pieces_.count(); ++piece)
      numbers[piece] = labels_[piece] < 0        ? 0
                       : groups_[piece] == piece ? ++count
                                                 : numbers[groups_[piece]];
    return numbers;
  }

 private:
  static constexpr std::uint64_t kNoOffer = ~std::uint64_t{0};

  void keep_largest(Index count) {
    std::vector<std::uint64_t> ranking;
    for (Id piece = 0; piece < pieces_.count(); ++piece) {
      settled_[piece] = labels_[piece] < 0;
      if (labels_[piece] >= 0)
        ranking.push_back(std::uint64_t(~pieces_.sizes[piece]) << 32 | piece);
    }
    const auto cut = ranking.begin() + std::min(count, std::ssize(ranking));
    std::ranges::nth_element(ranking, cut);
    for (auto rank = ranking.begin(); rank != cut; ++rank) settled_[Id(*rank)] = true;
  }

  // Lower is better: settled before loose, then the more alike, then the earlier.
  std::uint64_t rate(Id piece, Id neighbor) const {
    const float *own = means_ + labels_[piece] * channels_,
                *other = means_ + labels_[neighbor] * channels_;
    float apart = 0;
    for (Index c = 0; c < channels_; ++c) apart += (own[c] - other[c]) * (own[c] - other[c]);
    const std::uint32_t merit = !settled_[groups_[neighbor]] << 31 | std::bit_cast<Id>(apart);
    return std::uint64_t{merit} << 32 | neighbor;
  }

  std::uint64_t best_offer(Pieces::Run run) const {
    const Grid grid = pieces_.grid;
    const Id piece = pieces_.piece_of_run[run.number];
    std::uint64_t best = kNoOffer;
    const auto consider = [&](Id other_run) {
      const Id neighbor = pieces_.piece_of_run[other_run];
      if (groups_[neighbor] != groups_[piece] && labels_[neighbor] >= 0)
        best = std::min(best, rate(piece, neighbor));
    };
    const auto consider_line = [&](Index line) {
      const Id last = pieces_.run_at(line, run.end - 1);
      for (Id other = pieces_.run_at(line, run.begin); other <= last; ++other) consider(other);
    };
    const Index row = grid.planes > 1 ? run.line % grid.rows : run.line;
    if (run.begin > 0) consider(run.number - 1);
    if (run.end < grid.columns) consider(run.number + 1);
    if (best >> 63 == 0) return best;  // Looking further would cost much, and gain next to nothing.
    if (row > 0) consider_line(run.line - 1);
    if (row + 1 < grid.rows) consider_line(run.line + 1);
    if (run.line >= grid.rows) consider_line(run.line - grid.rows);
    if (run.line + grid.rows < pieces_.lines) consider_line(run.line + grid.rows);
    return best;
  }

  // Returns whether any group is still loose, and may have a neighbour.
  bool join_neighbors() {
    std::vector<std::uint64_t> offers(pieces_.count(), kNoOffer);
    parallel_for(context_, pieces_.parts, [&](Index part) {
      Pacer pacer(context_);
      std::erase_if(loose_runs_[part], [&](Pieces::Run run) {
        pacer.advance();
        const Id group = groups_[pieces_.piece_of_run[run.number]];
        const std::uint64_t offer = settled_[group] ? kNoOffer : best_offer(run);
        std::atomic_ref best(offers[group]);
        auto seen = best.load(std::memory_order_relaxed);
        while (offer < seen &&
               !best.compare_exchange_weak(seen, offer, std::memory_order_relaxed)) {
        }
        return offer == kNoOffer;
      });
    });
    bool any_loose = false;
    for (Id group = 0; group < pieces_.count(); ++group) {
      if (offers[group] == kNoOffer) continue;
      const Id own = sets_.find(group), other = sets_.find(Id(offers[group]));
      const bool is_settled = settled_[own] | settled_[other];
      settled_[sets_.join(own, other)] = is_settled;
      any_loose |= !is_settled;
    }
    for (Id piece = 0; piece < pieces_.count(); ++piece) groups_[piece] = sets_.find(piece);
    return any_loose;
  }

  Context& context_;
  const Pieces& pieces_;
  const std::vector<Id>& labels_;  // Of the pieces.
  const Index channels_;
  const float* const means_;
  DisjointSets sets_;
  std::vector<Id> groups_;             // Each piece's root in sets_.
  std::vector<std::uint8_t> settled_;  // For each root.
  std::vector<std::vector<Pieces::Run>> loose_runs_;
};

}  // namespace

void absorb_fragments(Context& context, Grid grid, const float* means, Index channels, Index count,
                      std::int32_t* labels) {
  const Pieces pieces(context, grid, equal_labels(labels));
  std::vector<Id> piece_labels(pieces.count());
  parallel_runs(context, pieces.count(), [&](Index begin, Index end) {
    for (Index piece = begin; piece < end; ++piece)
      piece_labels[piece] = labels[pieces.first_pixels[piece]];
  });
  const auto regions_with = [&](Index kept) {
    return Absorption(context, pieces, piece_labels, means, channels, kept).regions();
  };
  std::vector<Id> regions = regions_with(count);
  // Islands of the mask are regions too. A few of them are made up for.
  const Index islands = std::ranges::max(regions) - count;
  if (islands > 0 && islands <= count / 2) regions = regions_with(count - islands);
  pieces.paint(regions.data(), labels);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(absorb_fragments);
