#include "edges/edge_contours.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <complex>
#include <span>
#include <utility>

#include "core/thread_pool.hpp"

namespace fastseg {
namespace {

using Vector = std::complex<double>;  // Row and column, in pixels of the finest axis.

double dot(Vector a, Vector b) { return a.real() * b.real() + a.imag() * b.imag(); }

// With several channels a gradient may flip along an edge, so only its line counts.
Vector aligned(Vector v, Vector with) { return v * std::copysign(1., dot(v, with) + 0.); }

struct EdgePoint {
  Vector place, normal;

  Vector ahead() const { return {normal.imag(), -normal.real()}; }
};

// Across a step the magnitude is a Gaussian, so a parabola through its logarithms finds the peak.
// Fitting it along an axis needs no interpolation.
EdgePoint locate(Grid grid, Spacing spacing, const GradientArrays<const float>& gradient, Index i) {
  const Point p = grid.point(i);
  const Vector slope{gradient.down[i], gradient.right[i]};
  const bool sideways =
      std::abs(slope.imag()) * spacing.column > std::abs(slope.real()) * spacing.row;
  const Point step = sideways ? Point{0, 0, 1} : Point{0, 1, 0};
  double shift = 0;
  if (grid.box().contains(p - step) && grid.box().contains(p + step)) {
    const auto drop = [&](Point to) {
      return -std::log(std::max(gradient.magnitude[grid.index(to)] / gradient.magnitude[i], 1e-3f));
    };
    const double before = drop(p - step), after = drop(p + step);
    if (before + after > 0) shift = std::clamp((before - after) / (before + after) / 2, -1., 1.);
  }
  return {
      {(p.row + shift * step.row) * spacing.row, (p.column + shift * step.column) * spacing.column},
      slope / std::sqrt(dot(slope, slope))};
}

// Two pixels side by side may swap places along their edge, so points link across one pixel more.
constexpr Index kLinkReach = 2;

// Two points that may be linked, each by one of its sides: twice its number, plus 1 if ahead.
struct Pair {
  float apart;
  std::uint32_t first, second;
};

// Pairs each point of a run with the later ones that are near, and whose edges run alike.
std::vector<Pair> find_pairs(Grid grid, Spacing spacing, std::span<const Index> pixels,
                             const std::vector<EdgePoint>& points, Index begin, Index end) {
  constexpr Index kMost = 2 * kLinkReach * (kLinkReach + 1), kWindow = 2 * kLinkReach + 1;
  std::vector<Pair> pairs;
  Index count = 0;
  const auto pixel_of = [&](Index i) { return pixels[std::min(i, std::ssize(pixels) - 1)]; };
  std::array<Index, kLinkReach + 1> nearby;  // The first point in reach, in each row down.
  nearby.fill(begin);
  for (Index a = begin; a < end; ++a) {
    if (std::ssize(pairs) <= count + kMost) pairs.resize(count + kMost + 3 * (end - a));
    const Index column = pixels[a] % grid.columns;
    for (Index down = 0; down <= kLinkReach; ++down) {
      const Index below = pixels[a] + down * grid.columns;
      const Index first = down ? below - std::min(column, kLinkReach) : below + 1;
      const Index last = below + std::min(grid.columns - 1 - column, kLinkReach);
      Index& b = nearby[down];
      b += pixel_of(b) < first, b += pixel_of(b) < first;  // Mostly enough, and never mispredicted.
      while (b < std::ssize(pixels) && pixels[b] < first) ++b;
      for (Index i = b; i < b + (down ? kWindow : kLinkReach); ++i) {
        pairs[count] = {0, std::uint32_t(a), std::uint32_t(i)};
        count += (i < std::ssize(pixels)) & (pixel_of(i) <= last);
      }
    }
  }
  Index kept = 0;
  const Vector per_pixel{1 / spacing.row, 1 / spacing.column};
  for (const auto [unknown, a, b] : std::span(pairs.data(), count)) {
    const EdgePoint &one = points[a], &other = points[b];
    const Vector between = other.place - one.place;
    const Vector in_pixels{between.real() * per_pixel.real(), between.imag() * per_pixel.imag()};
    const double alike = dot(one.normal, other.normal);
    const bool is_ahead = dot(between, one.ahead() + aligned(other.ahead(), one.ahead())) >= 0;
    pairs[kept] = {float(dot(between, between)), 2 * a + is_ahead,
                   2 * b + (is_ahead != (alike > 0))};
    kept += (dot(in_pixels, in_pixels) < 3.5) & (std::abs(alike) >= 0.5);
  }
  pairs.resize(kept);
  return pairs;
}

// Returns the point that each side is linked to, or -1. In each round, the pairs that are the
// nearest at both of their ends link up.
std::vector<std::int32_t> link_nearest(Context& context, std::vector<Pair> pairs, Index points) {
  std::vector<std::int32_t> links(2 * points, -1);
  const Buffer<std::uint64_t> nearest(2 * points);
  const auto rank = [&](std::size_t i) {
    return std::uint64_t{std::bit_cast<std::uint32_t>(pairs[i].apart)} << 33 | i;
  };
  for (; !pairs.empty(); context.checkpoint()) {
    for (const Pair& pair : pairs) nearest[pair.first] = nearest[pair.second] = ~std::uint64_t{0};
    for (std::size_t i = 0; i < pairs.size(); ++i)
      for (const std::uint32_t side : {pairs[i].first, pairs[i].second})
        nearest[side] = std::min(nearest[side], rank(i));
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      const auto [apart, first, second] = pairs[i];
      const std::int32_t lost = -((nearest[first] != rank(i)) | (nearest[second] != rank(i)));
      links[first] &= lost | second / 2, links[second] &= lost | first / 2;
    }
    std::size_t kept = 0;
    for (const Pair pair : pairs)
      pairs[kept] = pair, kept += (links[pair.first] & links[pair.second]) < 0;
    pairs.resize(kept);
  }
  return links;
}

// Smoothing moves a bent edge toward its centre, by sigma**2 / 2 times its curvature. Returns the
// place of point i of the chain without that.
Vector unshrunk(const std::vector<EdgePoint>& points, std::span<const std::int32_t> chain,
                bool is_closed, Index i, double sigma) {
  const Index size = std::ssize(chain);
  const Index reach =
      std::min(Index(std::ceil(2 * sigma)), is_closed ? size / 8 : std::min(i, size - 1 - i));
  const EdgePoint& own = points[chain[i]];
  const EdgePoint &before = points[chain[i - reach + (i < reach ? size : 0)]],
                  &after = points[chain[i + reach - (i + reach < size ? 0 : size)]];
  const Vector chord = after.place - before.place;
  if (dot(chord, chord) < 1) return own.place;
  const Vector spread = aligned(after.normal, own.normal) - aligned(before.normal, own.normal);
  const double curvature = dot(spread, chord) / dot(chord, chord);
  return own.place + own.normal * std::clamp(curvature * sigma * sigma / 2, -sigma / 4, sigma / 4);
}

// Lists the points chain by chain, and appends those to `chains`.
std::vector<std::int32_t> follow_links(Context& context, const std::vector<std::int32_t>& links,
                                       std::vector<Contour>& chains) {
  const Index count = std::ssize(links) / 2;
  std::vector<std::int32_t> order;
  order.reserve(count);
  std::vector<std::uint8_t> is_taken(count);
  Pacer pacer(context);
  for (const bool is_closed : {false, true}) {  // What has no end is a loop.
    for (Index first = 0; first < count; ++first) {
      const bool is_end = (links[2 * first] | links[2 * first + 1]) < 0;
      if (is_taken[first] | !(is_closed | is_end)) continue;
      const Index begin = std::ssize(order);
      Index with_gradient = 0;
      for (Index i = first, from = is_closed ? links[2 * i] : -1; i >= 0 && !is_taken[i];) {
        order.push_back(std::int32_t(i)), is_taken[i] = true, pacer.advance();
        const bool goes_ahead = links[2 * i] == from;
        with_gradient += 2 * goes_ahead - 1;
        from = std::exchange(i, links[2 * i + goes_ahead]);
      }
      if (with_gradient < 0) std::reverse(order.begin() + begin, order.end());
      chains.push_back({std::ssize(order), is_closed});
    }
  }
  return order;
}

}  // namespace

std::vector<Contour> link_edges(Context& context, Grid grid, Spacing spacing, double sigma,
                                GradientArrays<const float> slopes, const Index* pixels,
                                Index count, ContourPoints out) {
  if (count == 0) return {};
  const Tiling runs = bands({1, 1, count}, 2048);
  std::vector<EdgePoint> points(count);
  parallel_for(context, runs, [&](Box run) {
    for (Index i = run.begin.column; i < run.end.column; ++i)
      points[i] = locate(grid, spacing, slopes, pixels[i]);
  });
  auto pairs = parallel_collect<Pair>(context, runs, [&](Box run, std::vector<Pair>& found) {
    found = find_pairs(grid, spacing, {pixels, std::size_t(count)}, points, run.begin.column,
                       run.end.column);
  });

  std::vector<Contour> chains;
  const auto order = follow_links(context, link_nearest(context, std::move(pairs), count), chains);
  parallel_for(context, runs, [&](Box run) {
    auto chain = std::ranges::upper_bound(chains, run.begin.column, {}, &Contour::end);
    for (Index i = run.begin.column; i < run.end.column; ++i) {
      chain += i == chain->end;
      const Index begin = chain == chains.begin() ? 0 : chain[-1].end, pixel = pixels[order[i]];
      const auto members = std::span(order).subspan(begin, chain->end - begin);
      const Vector place = unshrunk(points, members, chain->is_closed, i - begin, sigma);
      out.places[2 * i] = std::clamp(place.real() / spacing.row, 0., grid.rows - 1.);
      out.places[2 * i + 1] = std::clamp(place.imag() / spacing.column, 0., grid.columns - 1.);
      out.pixels[i] = pixel;
    }
  });
  return chains;
}

}  // namespace fastseg
