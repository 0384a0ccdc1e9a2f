#include "filters/value_range.hpp"

#include <mutex>
#include <span>

#include "core/thread_pool.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

template <class T>
class RangeFinder {
 public:
  RangeFinder() : lanes_{splat(kHighest), splat(kLowest), {}, {}, {}} {}

  void add_run(const std::uint8_t* from, Index count) {
    if (count == 0) return;
    Lanes seen = lanes_;
    const auto add = [&](Values v) {
      seen.low = min(v, seen.low);
      if constexpr (std::is_floating_point_v<T>) {
        constexpr T kAllWhole = T{1} / Limits::epsilon();  // Adding it rounds a smaller value.
        const Values size = min(max(v, -v), splat(kAllWhole));
        seen.fraction = (size + kAllWhole) - kAllWhole != size ? size : seen.fraction;
        seen.nan = v != v ? v : seen.nan;
        seen.top = max(v, seen.top);
        v = v < kHighest ? v : splat(kLowest);
      }
      seen.high = max(v, seen.high);
    };
    Index i = 0;
    for (; i + kCount <= count; i += kCount) add(load_as<Values>(from + i * sizeof(T)));
    if (count < kCount) {
      T repeated[kCount];
      for (i = 0; i < kCount; ++i) repeated[i] = read<T>(from + std::min(i, count - 1) * sizeof(T));
      add(load_as<Values>(repeated));
    } else {
      add(load_as<Values>(from + (count - kCount) * sizeof(T)));
    }
    lanes_ = seen;
    empty_ = false;
  }

  // Packs the valid ones of `count` scattered values into runs.
  void add_scattered(const std::uint8_t* from, Index step, const std::uint8_t* valid,
                     Index valid_step, Index count) {
    constexpr Index kChunk = 1024;
    T packed[kChunk];
    for (Index first = 0; first < count; first += kChunk) {
      Index n = 0;
      for (Index i = first; i < std::min(count, first + kChunk); ++i) {
        packed[n] = read<T>(from + i * step);
        n += valid[i * valid_step] != 0;
      }
      add_run(reinterpret_cast<const std::uint8_t*>(packed), n);
    }
  }

  ValueRange result() const {
    ValueRange range;
    for (Index i = 0; i < kCount && !empty_; ++i)
      range.merge({static_cast<double>(lanes_.low[i]), static_cast<double>(lanes_.high[i]),
                   lanes_.nan[i] != 0, lanes_.top[i] == kHighest, lanes_.fraction[i] != 0});
    return range;
  }

 private:
  using Values = Vector<T>;
  using Limits = std::numeric_limits<T>;
  static constexpr Index kCount = kLanesOf<T>;
  static constexpr T kHighest = Limits::has_infinity ? Limits::infinity() : Limits::max();
  static constexpr T kLowest = Limits::has_infinity ? -Limits::infinity() : Limits::min();

  struct Lanes {
    Values low, high, top, nan, fraction;
  };
  Lanes lanes_;
  bool empty_ = true;
};

template <class T>
ValueRange range_in(const ArrayView& array, const ArrayView& mask, Box box) {
  constexpr Index kSize = sizeof(T);
  static constexpr std::uint8_t kValid = 1;
  const Index step = array.strides.column;
  RangeFinder<T> finder;
  const auto add = [&](Point start, Index count, bool all_valid) {
    if (all_valid && array.channel_stride == kSize && step == array.channels * kSize)
      return finder.add_run(array.at(start), count * array.channels);
    for (Index c = 0; c < array.channels; ++c) {
      if (all_valid && step == kSize)
        finder.add_run(array.at(start, c), count);
      else
        finder.add_scattered(array.at(start, c), step, mask ? mask.at(start) : &kValid,
                             mask.strides.column, count);
    }
  };
  for_each_row(box, [&](Point p) {
    if (!mask || mask.strides.column != 1) return add(p, box.extent().column, !mask);
    // Most stretches of a mask are all of one kind.
    for (constexpr Index kStretch = 128; p.column < box.end.column; p.column += kStretch) {
      const Index count = std::min(kStretch, box.end.column - p.column);
      std::uint8_t valid = 0;
      for (const std::uint8_t byte : std::span(mask.at(p), count)) valid += byte != 0;
      if (valid) add(p, count, valid == count);
    }
  });
  return finder.result();
}

}  // namespace

ValueRange value_range(Context& context, const ArrayView& array, const ArrayView& mask) {
  ValueRange total;
  std::mutex mutex;
  parallel_for(context, bands(array.grid, 1 << 17), [&](Box box) {
    const ValueRange part =
        with_element_type(array, [&]<class T>(T) { return range_in<T>(array, mask, box); });
    const std::lock_guard lock(mutex);
    total.merge(part);
  });
  return total;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(value_range);
