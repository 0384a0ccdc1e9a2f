#include "clustering/point_set.hpp"

#include <atomic>
#include <numeric>

#include "clustering/blocks.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// Keys along a Z-order curve: each bit, from the highest down, halves the channel that is then the
// widest.
class ZOrder {
 public:
  ZOrder(std::vector<float> extents, int key_bits) : bits(extents.size()) {
    for (int i = 0; i < key_bits; ++i) {
      const auto widest = std::ranges::max_element(extents);
      *widest /= 2;
      digits_.push_back({widest - extents.begin(), 0});
    }
    for (auto digit = digits_.rbegin(); digit != digits_.rend(); ++digit)
      digit->shift = bits[digit->channel]++;
  }

  // From a block of each channel's levels, which are below 2**bits[channel].
  [[gnu::flatten]] void encode(const std::int32_t* levels, std::int32_t* keys) const {
    Ints key[kBlock / kLanes]{};
    for (const auto [channel, shift] : digits_)
      for_each_constant<kBlock / kLanes>([&, row = levels + channel * kBlock, by = shift](auto v) {
        key[v] = (key[v] + key[v]) | (load(row + v * kLanes) >> by & 1);
      });
    for_each_constant<kBlock / kLanes>([&](auto v) { store(keys + v * kLanes, key[v]); });
  }

  [[gnu::flatten]] void decode(const std::int32_t* keys, std::int32_t* levels) const {
    std::fill_n(levels, bits.size() * kBlock, 0);
    int place = int(digits_.size());
    for (const auto [channel, shift] : digits_) {
      std::int32_t* row = levels + channel * kBlock;
      --place;
      for (Index i = 0; i < kBlock; i += kLanes)
        store(row + i, load(row + i) | (load(keys + i) >> place & 1) << shift);
    }
  }

  std::vector<int> bits;  // For each channel.

 private:
  struct Digit {
    Index channel;
    int shift;
  };
  std::vector<Digit> digits_;
};

// Writes each pixel's key, or -1 outside the mask. Returns whether all are on the lattice.
bool find_keys(Context& context, const ImageView& image, Lattice lattice, const ZOrder& order,
               std::int32_t* keys) {
  const auto origin = float(lattice.origin), step = float(lattice.step), inverse = 1 / step;
  const auto top = float((1 << lattice.bits) - 1);
  std::atomic<bool> fits = true;
  parallel_for(context, light_bands(image.grid()), [&](Box band) {
    if (!fits) return;
    const Buffer<std::int32_t> levels(image.channels() * kBlock);
    Floats excess{};
    for_each_pixel_block(image, band, [&](const float* values, Index first, Index count) {
      for (Index i = 0; i < image.channels() * kBlock; i += kLanes) {
        const Floats value = load(values + i);
        const Floats near = fma(value - origin, splat(inverse), splat(0.5f));
        const Ints level = truncate(min(max(near, Floats{}), splat(top)));
        store(&levels[i], level);
        // Lattices such as that of k / 255 are only met up to rounding.
        const Floats error = abs(fma(to_floats(level), splat(step), splat(origin)) - value);
        excess = max(fma(abs(value) + std::abs(origin), splat(-0x1p-22f), error), excess);
      }
      alignas(64) std::int32_t block[kBlock];
      order.encode(levels.data(), block);
      for (Index i = 0; i < kBlock; i += kLanes)
        store(block + i, load(block + i) | (load(values + i) != load(values + i)));
      if (count == kBlock)
        std::memcpy(keys + first, block, sizeof block);
      else
        std::copy_n(block, count, keys + first);
    });
    if (greatest_of(excess) > 0) fits = false;
  });
  return fits;
}

// Replaces each key by its rank among the distinct keys, and makes a point of each of those.
std::unique_ptr<PointSet> merge_equal(Context& context, Index channels, Lattice lattice,
                                      const ZOrder& order, std::int32_t* keys, Index pixels) {
  constexpr Index kRun = 1 << 16, kWordsAtOnce = kLanesOf<std::int64_t>;
  const Index words = round_up(ceil_div(Index{1} << lattice.bits * channels, 64), kWordsAtOnce);
  // Each part of the pixels has its own tables. They hold integers, so the split does not show.
  const Index parts = std::clamp<Index>(pixels / (words + kRun), 1, std::min(context.workers(), 8));
  const auto for_each_key = [&](Index part, auto visit) {
    for (Index i = pixels * part / parts, end = pixels * (part + 1) / parts; i < end;) {
      context.checkpoint();
      for (const Index stop = std::min(i + kRun, end); i < stop; ++i)
        if (keys[i] >= 0) visit(keys[i]);
    }
  };

  const Buffer<std::int64_t> seen(parts * words);
  parallel_for(context, parts, [&](Index part) {
    auto* bits = reinterpret_cast<std::uint64_t*>(&seen[part * words]);
    std::fill_n(bits, words, 0);
    for_each_key(part, [bits](unsigned key) { bits[key / 64] |= std::uint64_t{1} << key % 64; });
  });
  std::vector<std::int32_t> used_words;
  const Buffer<std::int32_t> ranks(words);  // Of each used word's first key.
  std::int32_t size = 0;
  for (Index first = 0; first < words; first += kWordsAtOnce) {
    Longs any = load(&seen[first]);
    for (Index part = 1; part < parts; ++part) any |= load(&seen[part * words + first]);
    for (unsigned used = nonzero_bits(any); used; used &= used - 1) {
      const Index word = used_words.emplace_back(first + std::countr_zero(used));
      seen[word] = any[word - first];
      ranks[word] = std::exchange(size, size + std::popcount(std::uint64_t(seen[word])));
    }
  }

  auto points = std::make_unique<PointSet>(size, channels);
  const Index padded = points->blocks * kBlock;
  const Buffer<std::int32_t> counts(parts * padded), distinct(padded);
  parallel_for(context, parts, [&](Index part) {
    std::int32_t* own = &counts[part * padded];
    std::fill_n(own, padded, 0);
    for_each_key(part, [own, bits = seen.data(), firsts = ranks.data()](std::int32_t& key) {
      const std::uint64_t earlier = bits[key >> 6] & ((std::uint64_t{1} << (key & 63)) - 1);
      ++own[key = firsts[key >> 6] + std::popcount(earlier)];
    });
  });
  std::int32_t* next = distinct.data();
  for (const std::int32_t word : used_words)
    for (std::uint64_t bits = seen[word]; bits; bits &= bits - 1)
      *next++ = word * 64 + std::countr_zero(bits);
  std::fill_n(next, padded - size, 0);

  parallel_runs(context, points->blocks, 128, [&](Index begin, Index end) {
    const Buffer<std::int32_t> levels(channels * kBlock);
    for (Index b = begin; b < end; ++b) {
      order.decode(&distinct[b * kBlock], levels.data());
      for (Index i = 0; i < channels * kBlock; ++i)
        points->values(b)[i] = float(lattice.origin + lattice.step * levels[i]);
      for (Index i = 0; i < kBlock; i += kLanes) {
        Ints count{};
        for (Index part = 0; part < parts; ++part)
          count += load(&counts[part * padded + b * kBlock + i]);
        store(points->weights(b) + i, to_floats(count));
      }
    }
  });
  return points;
}

// Makes the band's valid pixels the points from `first` on, sorted along a curve through their box.
void sort_band(const ImageView& image, Box band, const float* weights, const PointSet& points,
               Index first, std::int32_t* places) {
  const Index channels = image.channels(), size = Grid::of(band.extent()).size();
  const Index padded = round_up(size, kBlock), stride = (padded + kRowAlignment) | kRowAlignment;
  const Index start = image.grid().index(band.begin), columns = band.extent().column;
  const Buffer<float> values(channels * stride);
  for_each_row(band, [&](Point p) {
    load_row(image, p, columns, &values[image.grid().index(p) - start], stride, kMissing);
  });
  for (Index c = 0; c < channels; ++c)
    std::fill_n(&values[c * stride + size], padded - size, kMissing);

  std::vector<float> box(2 * channels), extents(channels);
  find_box(values.data(), channels, stride, padded, box.data());
  for (Index c = 0; c < channels; ++c) extents[c] = box[channels + c] - box[c];
  const int key_bits = std::bit_width(std::uint64_t(size / 8));
  const ZOrder order(extents, key_bits);
  const Buffer<std::int32_t> keys(padded), levels(channels * kBlock);
  for (Index block = 0; block < padded; block += kBlock) {
    for (Index c = 0; c < channels; ++c) {
      const auto cells = float(1 << order.bits[c]);
      for (Index i = 0; i < kBlock && cells > 1; i += kLanes) {
        const Floats level =
            (load(&values[c * stride + block + i]) - box[c]) * (cells / extents[c]);
        store(&levels[c * kBlock + i], truncate(min(level, splat(cells - 1))));
      }
    }
    order.encode(levels.data(), &keys[block]);
  }

  // A counting sort, with the missing pixels last.
  const std::int32_t missing = 1 << key_bits;
  std::vector<std::int32_t> ends(missing + 2);
  for (Index i = 0; i < size; ++i)
    ++ends[(keys[i] = std::isnan(values[i]) ? missing : keys[i]) + 1];
  std::partial_sum(ends.begin(), ends.end(), ends.begin());
  const Index valid = ends[missing];
  const Buffer<std::int32_t> sources(size);
  for (Index i = 0; i < size; ++i) {
    const std::int32_t place = ends[keys[i]]++;
    sources[place] = std::int32_t(i);
    places[start + i] = place < valid ? std::int32_t(first + place) : -1;
  }
  for (Index c = 0; c <= channels; ++c) {
    const float* from = c < channels ? &values[c * stride] : weights ? weights + start : nullptr;
    for (Index i = 0; i < valid;) {
      const Index count = std::min(valid - i, kBlock - (first + i) % kBlock);
      float* __restrict to = &points.at(first + i, c);
      for (Index j = 0; j < count; ++j) to[j] = from ? from[sources[i + j]] : 1;
      i += count;
    }
  }
}

// Each band is sorted on its own, which keeps the work in cache.
std::unique_ptr<PointSet> sort_in_bands(Context& context, const ImageView& image,
                                        const float* weights, std::int32_t* places) {
  const Index pixels = std::clamp<Index>((1 << 17) / image.channels(), 1024, 1 << 15);
  const Tiling tiling = bands(image.grid(), pixels);
  std::vector<Index> firsts(tiling.size() + 1);
  parallel_for(context, image.mask ? tiling.size() : 0, [&](Index band) {
    Index valid = 0;
    for_each_point(tiling[band], [&](Point p) { valid += image.is_valid(p); });
    firsts[band + 1] = valid;
  });
  for (Index band = 0; band < tiling.size(); ++band)
    firsts[band + 1] += firsts[band] + (image.mask ? 0 : Grid::of(tiling[band].extent()).size());
  auto points = std::make_unique<PointSet>(firsts.back(), image.channels());
  parallel_for(context, tiling.size(), [&](Index band) {
    sort_band(image, tiling[band], weights, *points, firsts[band], places);
  });
  return points;
}

}  // namespace

std::unique_ptr<PointSet> collect_points(Context& context, const ImageView& image,
                                         const float* weights, Lattice lattice,
                                         std::int32_t* places) {
  const Index channels = image.channels();
  const ZOrder order(std::vector<float>(channels, 1), int(lattice.bits * channels));
  auto points = lattice.bits && !weights && find_keys(context, image, lattice, order, places)
                    ? merge_equal(context, channels, lattice, order, places, image.grid().size())
                    : sort_in_bands(context, image, weights, places);
  for (Index i = points->size; i < points->blocks * kBlock; ++i)
    for (Index c = 0; c <= channels; ++c)
      points->at(i, c) = c < channels ? points->at(i - 1, c) : 0;
  parallel_runs(context, points->blocks * kBlock, [&](Index begin, Index end) {
    for (Index block = begin / kBlock; block < end / kBlock; ++block)
      find_box(points->values(block), channels, kBlock, kBlock, points->box(block));
  });
  return points;
}

void spread_labels(Context& context, const std::int32_t* labels, std::int32_t* places,
                   Index count) {
  parallel_runs(context, count, [=](Index begin, Index end) {
    for (Index i = begin; i < end; ++i)
      if (places[i] >= 0) places[i] = labels[places[i]];
  });
}

std::vector<double> point_moments(Context& context, const PointSet& points) {
  const Index channels = points.channels;
  std::vector<double> moments(1 + 2 * channels);
  // The second pass, about the first one's mean, is precise.
  for (int pass = 0; pass < 2; ++pass) {
    const auto add = [&](Index begin, Index end, double* sums) {
      for (Index block = begin; block < end; ++block) {
        const float* weights = points.weights(block);
        for (Index c = 0; c < channels; ++c) {
          Floats total{}, sum{}, squares{};
          for (Index i = 0; i < kBlock; i += kLanes) {
            const Floats offset =
                load(points.values(block) + c * kBlock + i) - float(moments[1 + c]);
            total += load(weights + i);
            sum = fma(offset, load(weights + i), sum);
            squares = fma(offset * offset, load(weights + i), squares);
          }
          if (c == 0) sums[0] += sum_of(total);
          sums[1 + c] += sum_of(sum), sums[1 + channels + c] += sum_of(squares);
        }
      }
    };
    const std::vector<double> sums = sum_over_blocks(context, points, 1 + 2 * channels, add);
    moments[0] = sums[0];
    for (Index c = 1; c <= channels; ++c) {
      const double shift = sums[c] / sums[0];
      moments[c] = float(moments[c]) + shift;
      moments[channels + c] = std::max(sums[channels + c] / sums[0] - shift * shift, 0.);
    }
  }
  return moments;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(collect_points);
FASTSEG_PROVIDE(spread_labels);
FASTSEG_PROVIDE(point_moments);
