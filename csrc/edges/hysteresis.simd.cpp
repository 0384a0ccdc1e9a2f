#include "edges/hysteresis.hpp"

#include <array>
#include <vector>

#include "core/array.hpp"
#include "core/thread_pool.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Word = EdgeBits::Word;
using Words = Vector<Word>;
constexpr Index kWordLanes = kLanesOf<Word>;

// Spreads `seeds` along the runs of `weak` that they lie in, within each word.
template <class Bits>
Bits fill_runs(Bits seeds, Bits weak) {
  Bits open = weak;
  for_each_constant<6>([&](auto doubling) {
    seeds |= open & seeds >> (1 << doubling);
    open &= open >> (1 << doubling);
  });
  return seeds | (weak & ~(weak + seeds));  // Upward, an addition's carry does the same.
}

// Rows is 3 in an image and 9 in a volume: a word's own row, and those around it.
template <Index Rows>
class Flood {
 public:
  explicit Flood(EdgeBits& bits) : weak_(bits.weak.data()), strong_(bits.strong.data()) {
    Index* row = rows_.data();
    for_each_point(Box{{}, {1, 1, 1}}.grown({bits.frame.plane, 1, 0}),
                   [&](Point offset) { *row++ = bits.words.index(offset); });
  }

  // How far, in words, a pixel's neighbours may lie.
  Index reach() const { return rows_.back() + 1; }

  // Settles most chains without a branch. It touches no word outside [begin, end).
  void sweep(Index begin, Index end) const {
    const Index first = begin + reach(), last = end - reach() - kWordLanes;
    const auto grow = [&](Index word, auto first_row) {
      const Words weak = load(weak_ + word), strong = load(strong_ + word);
      if (!nonzero_bits(Longs(weak & ~strong))) return;
      const Words seeds = strong | (weak & beside_strong<Words, first_row, Rows / 2>(word));
      store(strong_ + word, fill_runs(seeds, weak));
    };
    for (int round = 0; round < 2; ++round) {
      for (Index word = first; word <= last; word += kWordLanes)
        grow(word, std::integral_constant<Index, 0>{});
      for (Index word = last; word >= first; word -= kWordLanes)
        grow(word, std::integral_constant<Index, Rows / 2 + 1>{});
    }
  }

  // Follows each chain that is still open to its end, in time linear in its length.
  void finish(Context& context, Index begin, Index end) const {
    Pacer pacer(context);
    std::vector<Index> open;
    for (Index word = begin; word < end; word += kWordLanes) {
      for (unsigned lanes = nonzero_bits(Longs(reached<Words>(word))); lanes; lanes &= lanes - 1)
        open.push_back(word + std::countr_zero(lanes));
      for (pacer.advance(); !open.empty(); pacer.advance()) {
        const Index next = open.back();
        open.pop_back();
        promote(next, open);
      }
    }
  }

 private:
  // The pixels that touch a strong one in `Count` of the rows.
  template <class Bits, Index First, Index Count>
  Bits beside_strong(Index word) const {
    Bits left{}, middle{}, right{};
    for (Index i = First; i < First + Count; ++i) {
      left |= load_as<Bits>(strong_ + word + rows_[i] - 1);
      middle |= load_as<Bits>(strong_ + word + rows_[i]);
      right |= load_as<Bits>(strong_ + word + rows_[i] + 1);
    }
    return middle | middle << 1 | middle >> 1 | left >> 63 | right << 63;
  }

  template <class Bits>
  Bits undecided(Index word) const {
    return load_as<Bits>(weak_ + word) & ~load_as<Bits>(strong_ + word);
  }

  template <class Bits>
  Bits reached(Index word) const {
    return undecided<Bits>(word) & beside_strong<Bits, 0, Rows>(word);
  }

  void promote(Index word, std::vector<Index>& open) const {
    const Word fresh = fill_runs(reached<Word>(word), undecided<Word>(word));
    if (!fresh) return;
    strong_[word] |= fresh;
    for (const Index row : rows_) {
      const Index there = word + row;
      if (undecided<Word>(there) & (fresh | fresh << 1 | fresh >> 1)) open.push_back(there);
      if (undecided<Word>(there - 1) & fresh << 63) open.push_back(there - 1);
      if (undecided<Word>(there + 1) & fresh >> 63) open.push_back(there + 1);
    }
  }

  const Word* weak_;
  Word* strong_;
  std::array<Index, Rows> rows_;
};

void write_bytes(const EdgeBits& bits, Box box, std::uint8_t* edges) {
  constexpr Index kBits = EdgeBits::kWordBits;
  for_each_row(box, [&](Point start) {
    const Word* word = &bits.strong[bits.word_of(start)];
    std::uint8_t* out = edges + bits.grid.index(start);
    Index left = box.extent().column;
    for (; left >= kBits; left -= kBits, out += kBits) store_bits_as_bytes(out, *word++);
    std::uint8_t last[kBits];
    store_bits_as_bytes(last, *word);
    std::memcpy(out, last, left);
  });
}

}  // namespace

void pack_edge_bits(Context& context, const std::uint8_t* weak, const std::uint8_t* strong,
                    EdgeBits& bits) {
  constexpr Index kBits = EdgeBits::kWordBits;
  const auto packed = [](const std::uint8_t* bytes, Index count) {
    Word word = 0;
    Index i = 0;
    for (; i + kLanesOf<std::int8_t> <= count; i += kLanesOf<std::int8_t>)
      word |= nonzero_bits(load_as<Vector<std::int8_t>>(bytes + i)) << i;
    for (; i < count; ++i) word |= Word{bytes[i]} << i;
    return word;
  };
  parallel_for(context, bands(bits.grid, 1 << 18), [&](Box box) {
    for_each_row(box, [&](Point p) {
      for (; p.column < box.end.column; p.column += kBits) {
        const Index i = bits.grid.index(p), count = std::min(kBits, box.end.column - p.column);
        bits.weak[bits.word_of(p)] = packed(weak + i, count);
        bits.strong[bits.word_of(p)] = packed(strong + i, count);
      }
    });
  });
}

void hysteresis(Context& context, EdgeBits& bits, std::uint8_t* edges) {
  with_one_of<3, 9>(bits.frame.plane ? 9 : 3, [&](auto rows) {
    const Flood<rows> flood(bits);
    const Index words = bits.words.size(), band = std::max<Index>(2048, 32 * flood.reach());
    parallel_for(context, ceil_div(words, band),
                 [&](Index i) { flood.sweep(i * band, std::min(words, (i + 1) * band)); });
    flood.finish(context, bits.word_of({}), words - flood.reach());
  });
  if (!edges) return;
  parallel_for(context, bands(bits.grid, 1 << 18), [&](Box box) { write_bytes(bits, box, edges); });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(pack_edge_bits);
FASTSEG_PROVIDE(hysteresis);
