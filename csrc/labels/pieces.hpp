// Connected components, found on the runs of linked pixels in each row.
#pragma once

#include <algorithm>
#include <numeric>
#include <vector>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"
#include "labels/disjoint_sets.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN

inline constexpr Index kWordBits = 64;
inline constexpr Point kEarlier[] = {{0, 0, -1}, {0, -1, 0}, {-1, 0, 0}};

// Pieces are numbered from 0 in the order of their first pixels. A line is a row of any plane.
class Pieces {
 public:
  using Id = DisjointSets::Id;
  struct Run {
    Id line, begin, end, number;
  };

  // linked(pixel, offset, count) has a bit set for each of `count` pixels from that flat index on,
  // at most kWordBits, that is linked to the one `offset` away.
  template <class Linked>
  Pieces(Context& context, Grid shape, Linked linked)
      : grid(shape),
        lines(grid.planes * grid.rows),
        parts(
            std::clamp<Index>(grid.size() >> 15, 1, std::min<Index>(lines, 4 * context.workers()))),
        context_(context),
        words_(ceil_div(grid.columns, kWordBits)),
        starts_(lines * words_),
        runs_before_(lines * words_ + 1) {
    const auto links = [&](Index line, Index word, int axis) {
      const Index skip = axis == 0 && word == 0, column = word * kWordBits + skip;
      const Index count = std::min(kWordBits - skip, grid.columns - column);
      return linked(line * grid.columns + column, grid.index(kEarlier[axis]), count) << skip;
    };
    find_runs(links);
    DisjointSets sets(runs_before_[lines * words_]);
    // Each part joins its own runs, and then the seams between the parts are closed.
    const Index steps[] = {0, 1, grid.rows};
    const auto join_lines = [&](Index line, Index first_line, bool across_seam) {
      for (int axis = 1; axis < 3; ++axis) {
        const bool exists = axis == 1 ? line % grid.rows > 0 : line >= grid.rows;
        if (exists && (line - steps[axis] < first_line) == across_seam)
          join(sets, line, line - steps[axis], [&](Index word) { return links(line, word, axis); });
      }
    };
    for_each_line([&](Index part, Index line) { join_lines(line, first_line(part), false); });
    const Index seam = grid.planes > 1 ? grid.rows : 1;
    for (Index part = 1; part < parts; ++part, context.checkpoint())
      for (Index line = first_line(part);
           line < std::min(first_line(part) + seam, first_line(part + 1)); ++line)
        join_lines(line, first_line(part), true);
    piece_of_run = std::move(sets).numbering();
    measure();
  }

  Index count() const { return std::ssize(sizes); }

  Id run_at(Index line, Index column) const {
    const Index word = line * words_ + (column >> 6);
    return runs_before_[word] + std::popcount(starts_[word] << (63 - (column & 63))) - 1;
  }

  // Calls visit(part, run) for all runs: in order within a part, and the parts in parallel.
  template <class Visit>
  void for_each_run(Visit visit) const {
    for_each_line([&](Index part, Index line) {
      Run run{Id(line), 0, 0, runs_before_[line * words_]};
      for (Index word = 0; word < words_; ++word) {
        for (auto bits = starts_[line * words_ + word] & ~std::uint64_t{word == 0}; bits;
             bits &= bits - 1) {
          run.end = Id(word * kWordBits + std::countr_zero(bits));
          visit(part, run);
          run.begin = run.end, ++run.number;
        }
      }
      run.end = Id(grid.columns);
      visit(part, run);
    });
  }

  // Gives each pixel the value of its piece.
  void paint(const Id* values, Id* out) const {
    for_each_run([&, columns = grid.columns](Index, Run run) {
      const Id value = values[piece_of_run[run.number]];
      Id* row = out + run.line * columns;
      // What is written beyond the run is painted over by the next ones.
      Index x = run.begin;
      for (; x < run.end && x + 2 * kLanes <= columns; x += 2 * kLanes)
        store(row + x, splat(value)), store(row + x + kLanes, splat(value));
      for (; x < run.end; ++x) row[x] = value;
    });
  }

  const Grid grid;
  const Index lines, parts;
  std::vector<Id> piece_of_run;
  std::vector<Id> sizes, first_pixels;  // For each piece.

 private:
  Index first_line(Index part) const { return lines * part / parts; }

  template <class Visit>
  void for_each_line(Visit visit) const {
    parallel_for(context_, parts, [&](Index part) {
      Pacer pacer(context_);
      for (Index line = first_line(part), end = first_line(part + 1); line < end; ++line)
        visit(part, line), pacer.advance(grid.columns);
    });
  }

  void find_runs(auto links) {
    for_each_line([&](Index, Index line) {
      for (Index word = 0; word < words_; ++word)
        starts_[line * words_ + word] = ~links(line, word, 0);
      starts_[(line + 1) * words_ - 1] &= ~std::uint64_t{0} >> (words_ * kWordBits - grid.columns);
    });
    runs_before_[0] = 0;
    for (Index word = 0; word < lines * words_; ++word)
      runs_before_[word + 1] = runs_before_[word] + std::popcount(starts_[word]);
  }

  void join(DisjointSets& sets, Index line, Index other, auto links) const {
    for (Index word = 0; word < words_; ++word) {
      const std::uint64_t linked = links(word);
      const std::uint64_t starts = starts_[line * words_ + word] | starts_[other * words_ + word];
      // Of links side by side between the same two runs, the first is enough.
      for (auto bits = linked & (starts | ~(linked << 1)); bits; bits &= bits - 1) {
        const Index column = word * kWordBits + std::countr_zero(bits);
        sets.attach(run_at(line, column), run_at(other, column));
      }
    }
  }

  void measure() {
    // A part sums the pieces that start in it, and notes its runs of earlier ones.
    std::vector<Id> firsts(parts + 1);
    parallel_for(context_, parts, [&](Index part) {
      const auto at = [&](Index p) {
        return piece_of_run.begin() + runs_before_[first_line(p) * words_];
      };
      firsts[part + 1] =
          1 + std::reduce(at(part), at(part + 1), 0, [](Id a, Id b) { return std::max(a, b); });
    });
    for (Index part = 0; part < parts; ++part)
      firsts[part + 1] = std::max(firsts[part + 1], firsts[part]);
    sizes.resize(firsts.back());
    first_pixels.resize(firsts.back(), std::numeric_limits<Id>::max());
    std::vector<std::vector<std::pair<Id, Id>>> foreign(parts);
    for_each_run([&](Index part, Run run) {
      const Id piece = piece_of_run[run.number];
      if (piece < firsts[part]) {
        foreign[part].emplace_back(piece, run.end - run.begin);
      } else {
        sizes[piece] += run.end - run.begin;
        first_pixels[piece] =
            std::min(first_pixels[piece], Id(run.line * grid.columns + run.begin));
      }
    });
    for (const auto& runs : foreign)
      for (const auto& [piece, length] : runs) sizes[piece] += length;
  }

  Context& context_;
  const Index words_;                   // To a line.
  const Buffer<std::uint64_t> starts_;  // A bit for each pixel at which a run starts.
  const Buffer<Id> runs_before_;        // For each word.
};

// For Pieces: links the pixels whose labels are equal.
inline auto equal_labels(const std::int32_t* labels) {
  return [labels](Index pixel, Index offset, Index count) {
    const std::int32_t* own = labels + pixel;
    std::uint64_t differ = 0;
    Index i = 0;
    for (; i + kLanes <= count; i += kLanes)
      differ |= std::uint64_t{nonzero_bits(load(own + i) ^ load(own + i + offset))} << i;
    if (i < count && count >= kLanes) {
      i = count - kLanes;
      differ |= std::uint64_t{nonzero_bits(load(own + i) ^ load(own + i + offset))} << i;
    } else {
      for (; i < count; ++i) differ |= std::uint64_t{own[i] != own[i + offset]} << i;
    }
    return count < kWordBits ? ~differ & ((std::uint64_t{1} << count) - 1) : ~differ;
  };
}

FASTSEG_SIMD_END
