#include "labels/distance_transform.hpp"

#include <utility>
#include <vector>

#include "core/thread_pool.hpp"

namespace fastseg {
namespace {

// The lowest of the parabolas that stand on the values of a line.
class LowerEnvelope {
 public:
  LowerEnvelope(Index length, double step) : parabolas_(length), step2_(step * step) {}

  void transform(float* line, Index stride) {
    const Index length = std::ssize(parabolas_);
    Index count = 0;
    for (Index x = 0; x < length; ++x) {
      const double height = line[x * stride];
      // Inside a run of zeros, a parabola matters to no other pixel.
      const bool is_inner = height == 0 && x > 0 && x + 1 < length && line[(x - 1) * stride] == 0 &&
                            line[(x + 1) * stride] == 0;
      if (height == kInfinity || is_inner) continue;
      double begin = -kInfinity;
      for (; count > 0; --count) {
        const Parabola& last = parabolas_[count - 1];
        begin = ((height - last.height) / (step2_ * (x - last.place)) + x + last.place) / 2;
        if (begin > last.begin) break;
      }
      parabolas_[count++] = {double(x), height, begin};
    }
    for (Index x = 0, lowest = 0; x < length && count > 0; ++x) {
      if (line[x * stride] == 0) continue;
      while (lowest + 1 < count && parabolas_[lowest + 1].begin < x) ++lowest;
      const auto [place, height, begin] = parabolas_[lowest];
      line[x * stride] = float(height + step2_ * (x - place) * (x - place));
    }
  }

 private:
  struct Parabola {
    double place, height, begin;  // It is the lowest from `begin` on.
  };
  std::vector<Parabola> parabolas_;
  const double step2_;
};

}  // namespace

void squared_distance_transform(Context& context, Grid grid, Spacing spacing, float* squares) {
  for (const auto axis : {&Point::column, &Point::row, &Point::plane}) {
    Point along{}, starts = grid.box().end;
    along.*axis = 1;
    const Index length = std::exchange(starts.*axis, 1);
    if (length == 1) continue;
    const Tiling tiling = bands(Grid::of(starts), std::max<Index>(16, (1 << 15) / length));
    parallel_for(context, tiling, [&](Box lines) {
      LowerEnvelope envelope(length, spacing.length(along));
      for_each_point(
          lines, [&](Point p) { envelope.transform(squares + grid.index(p), grid.index(along)); });
    });
  }
}

}  // namespace fastseg
