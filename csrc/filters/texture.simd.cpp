#include "filters/texture.hpp"

#include <algorithm>
#include <numeric>

#include "core/buffer.hpp"
#include "core/thread_pool.hpp"

#include "core/simd.hpp"

FASTSEG_SIMD_BEGIN
namespace {

// The sums down the columns of a box.
template <Index Lines>
class ColumnSums {
 public:
  ColumnSums(const FilterBank& bank, const float* smoothed, const ArrayView& mask, Grid grid,
             Box box)
      : bank_(bank),
        smoothed_(smoothed),
        mask_(mask),
        grid_(grid),
        width_(box.extent().column),
        stride_(round_up(width_ + 2, 16) + 16),
        lines_(kTextureScales * Lines * stride_, 0.f),
        weights_(stride_, 1.f),
        sums_((kTextureFilters + 1) * stride_, 0.f) {}

  const float* of(Index filter) const { return &sums_[filter * stride_]; }

  [[gnu::flatten]] void add_row(Point start) {
    copy_neighborhood(start);
    for (Index x = 0; x < width_ && mask_; ++x)
      weights_[x] = *mask_.at(start + Point{0, 0, x}) != 0;
    for (Index x = 0; x < width_; x += kLanes) {
      Floats responses[kTextureFilters], energy{};
      for (Index scale = 0; scale < kTextureScales; ++scale) {
        Floats own[kFiltersPerScale]{};
        const float* stencils = bank_.stencils + scale * kFiltersPerScale * 3 * Lines;
        const float* lines = &lines_[scale * Lines * stride_ + x];
        const Floats middle = load(lines + Lines / 2 * stride_ + 1);
        for (Index line = 0; line < Lines; ++line) {
          for_each_constant<3>([&](auto column) {
            // The stencils sum to 0, so flat ground gives exactly that.
            const Floats value = load(lines + line * stride_ + column) - middle;
            for_each_constant<kFiltersPerScale>([&](auto f) {
              own[f] = fma(value, splat(stencils[(f * Lines + line) * 3 + column]), own[f]);
            });
          });
        }
        for_each_constant<kFiltersPerScale>([&](auto f) {
          own[f] = f < kFiltersPerScale - 2 ? abs(own[f]) : max(own[f], Floats{});
          energy = fma(own[f], own[f], energy);
          responses[scale * kFiltersPerScale + f] = own[f];
        });
      }
      const Floats weight = load(&weights_[x]), gain = weight / (sqrt(energy) + bank_.faint);
      for (Index f = 0; f < kTextureFilters; ++f)
        store(&sums_[f * stride_ + x], fma(responses[f], gain, load(of(f) + x)));
      store(&sums_[kTextureFilters * stride_ + x], load(of(kTextureFilters) + x) + weight);
    }
  }

 private:
  void copy_neighborhood(Point start) {
    for (Index i = 0; i < kTextureScales * Lines; ++i) {
      const Point offset{Lines > 3 ? i % Lines / 3 - 1 : 0, i % 3 - 1, 0};
      const Point p = upper({}, lower(start + offset, grid_.box().end - Point{1, 1, 1}));
      const float* from = smoothed_ + i / Lines * grid_.size() + grid_.index(p);
      float* to = &lines_[i * stride_];
      to[0] = from[p.column > 0 ? -1 : 0];
      std::copy_n(from, width_, to + 1);
      to[width_ + 1] = from[p.column + width_ < grid_.columns ? width_ : width_ - 1];
    }
  }

  const FilterBank bank_;
  const float* const smoothed_;
  const ArrayView& mask_;
  const Grid grid_;
  const Index width_, stride_;
  const Buffer<float> lines_, weights_, sums_;
};

}  // namespace

void sum_texture(Context& context, const FilterBank& bank, const float* smoothed,
                 const ArrayView& mask, Grid grid, Point cell, float* sums) {
  const Grid cells = Tiling{grid, cell}.tiles;
  const Tiling strips{grid, {cell.plane, cell.row, round_up(240, cell.column)}};
  with_one_of<3, 9>(bank.is_volume ? 9 : 3, [&](auto lines) {
    parallel_for(context, strips, [&](Box box) {
      ColumnSums<lines> columns(bank, smoothed, mask, grid, box);
      Pacer pacer(context);
      const Index width = box.extent().column;
      for_each_row(box, [&](Point start) { columns.add_row(start), pacer.advance(8 * width); });
      const Index first = cells.index(Tiling{grid, cell}.tile_of(box.begin));
      for (Index f = 0; f <= kTextureFilters; ++f) {
        float* to = sums + f * cells.size() + first;
        for (Index x = 0; x < width; x += cell.column)
          *to++ = std::accumulate(columns.of(f) + x,
                                  columns.of(f) + std::min(x + cell.column, width), 0.f);
      }
    });
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(sum_texture);
