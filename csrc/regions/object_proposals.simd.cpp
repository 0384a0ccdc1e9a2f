#include "regions/object_proposals.hpp"

#include "core/thread_pool.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// One box in each lane.
struct BoxLanes {
  Floats ends[6];

  static BoxLanes repeated(Boxes boxes, Index i) {
    BoxLanes lanes;
    for (int end = 0; end < 6; ++end) lanes.ends[end] = splat(boxes.corners[end * boxes.count + i]);
    return lanes;
  }
  static BoxLanes from(Boxes boxes, Index first) {
    BoxLanes lanes;
    for (int end = 0; end < 6; ++end)
      lanes.ends[end] = load(boxes.corners + end * boxes.count + first);
    return lanes;
  }

  Floats side(int axis) const { return max(ends[axis + 3] - ends[axis], Floats{}); }
  Floats size() const { return side(0) * side(1) * side(2); }

  Floats shared_with(const BoxLanes& other) const {
    BoxLanes both;
    for (int axis = 0; axis < 3; ++axis) {
      both.ends[axis] = max(ends[axis], other.ends[axis]);
      both.ends[axis + 3] = min(ends[axis + 3], other.ends[axis + 3]);
    }
    return both.size();
  }
  Floats overlap_with(const BoxLanes& other) const {
    const Floats shared = shared_with(other);
    return shared / (size() + other.size() - shared);
  }
};

// 1 at 1, and 0 from `width` below.
Floats near_one(Floats x, float width) { return max(1.f - (1.f - x) * (1 / width), Floats{}); }

}  // namespace

void measure_boxes(Context& context, Boxes boxes, const Outlines& outlines, float* out) {
  parallel_runs(context, boxes.count, 256, [&](Index from, Index to) {
    for (Index i = from; i < to; ++i) {
      const BoxLanes box = BoxLanes::repeated(boxes, i);
      const Floats per_side[] = {1.f / box.side(0), 1.f / box.side(1), 1.f / box.side(2)};
      Floats enclosed{}, fit{}, reached[6]{};
      for (Index first = 0; first < outlines.boxes.count; first += kLanes) {
        const BoxLanes regions = BoxLanes::from(outlines.boxes, first);
        const Floats inside = near_one(box.shared_with(regions) / regions.size(), 0.2f);
        const Floats strengths = load(outlines.strengths + first);
        enclosed = fma(inside, load(outlines.weights + first), enclosed);
        fit = max(strengths * near_one(box.overlap_with(regions), 0.4f), fit);
        for (int end = 0; end < 6; ++end) {
          const Floats gap = abs(regions.ends[end] - box.ends[end]) * per_side[end % 3];
          reached[end] = max(inside * strengths * near_one(1.f - gap, 0.15f), reached[end]);
        }
      }
      float* row = out + i * kBoxMeasures;
      *row++ = sum_of(enclosed), *row++ = greatest_of(fit);
      for (const Floats side : reached) *row++ = greatest_of(side);
    }
  });
}

std::vector<Index> suppress_overlaps(Context& context, Boxes boxes, float overlap, Index most) {
  const Index room = round_up(std::min(most, boxes.count), kLanes);
  std::vector<float> corners(6 * room);
  std::vector<Index> kept;
  Pacer pacer(context);
  for (Index i = 0; i < boxes.count && std::ssize(kept) < most; ++i) {
    const BoxLanes box = BoxLanes::repeated(boxes, i);
    Index first = 0;
    while (
        first < std::ssize(kept) &&
        !less_bits(splat(overlap), box.overlap_with(BoxLanes::from({corners.data(), room}, first))))
      first += kLanes;
    pacer.advance(first + 1);
    if (first < std::ssize(kept)) continue;
    for (int end = 0; end < 6; ++end) corners[end * room + kept.size()] = box.ends[end][0];
    kept.push_back(i);
  }
  return kept;
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(measure_boxes);
FASTSEG_PROVIDE(suppress_overlaps);
