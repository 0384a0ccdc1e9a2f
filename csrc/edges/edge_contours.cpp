#include "edges/edge_contours.hpp"

#include <algorithm>
#include <array>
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
Vector aligned(Vector v, Vector with) { return dot(v, with) < 0 ? -v : v; }

struct EdgePoint {
  Vector place, normal;
  std::array<Index, 2> links{-1, -1};  // To the points behind and ahead.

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
      slope / std::sqrt(std::norm(slope))};
}

// Two pixels side by side may swap places along their edge, so points link across one pixel more.
constexpr Index kLinkReach = 2;

// Links near points whose edges run alike, the nearest points first, so that each has at most
// one link behind it and one ahead.
void link_points(Context& context, Grid grid, Spacing spacing, std::span<const Index> pixels,
                 std::vector<EdgePoint>& points) {
  struct Pair {
    float apart;
    std::int32_t first, second;
    bool first_side, second_side;
  };
  std::vector<Pair> pairs;
  Pacer pacer(context);
  std::array<std::int32_t, kLinkReach + 1> nearby{};  // The first point in reach, in each row down.
  for (std::int32_t a = 0; a < std::ssize(pixels); ++a, pacer.advance(8)) {
    const auto consider = [&](std::int32_t b) {
      const EdgePoint &one = points[a], &other = points[b];
      const Vector between = other.place - one.place;
      const bool is_near =
          std::norm(Vector{between.real() / spacing.row, between.imag() / spacing.column}) < 3.5;
      if (!is_near || std::abs(dot(one.normal, other.normal)) < 0.5) return;
      const bool is_ahead = dot(between, one.ahead() + aligned(other.ahead(), one.ahead())) >= 0;
      const bool agree = dot(one.normal, other.normal) > 0;
      pairs.push_back({float(std::norm(between)), a, b, is_ahead, is_ahead != agree});
    };
    const Index column = pixels[a] % grid.columns;
    for (Index down = 0; down <= kLinkReach; ++down) {
      const Index below = pixels[a] + down * grid.columns;
      const Index first = down ? below - std::min(column, kLinkReach) : below + 1;
      const Index last = below + std::min(grid.columns - 1 - column, kLinkReach);
      while (nearby[down] < std::ssize(pixels) && pixels[nearby[down]] < first) ++nearby[down];
      for (auto b = nearby[down]; b < std::ssize(pixels) && pixels[b] <= last; ++b) consider(b);
    }
  }
  // Rounds in which the pairs that are the nearest at both of their ends link up.
  std::vector<std::array<const Pair*, 2>> nearest(points.size());
  for (; !pairs.empty(); context.checkpoint()) {
    for (const Pair& pair : pairs)
      nearest[pair.first][pair.first_side] = nearest[pair.second][pair.second_side] = nullptr;
    for (const Pair& pair : pairs)
      for (const Pair** best :
           {&nearest[pair.first][pair.first_side], &nearest[pair.second][pair.second_side]})
        if (!*best || pair.apart < (*best)->apart) *best = &pair;
    for (const Pair& pair : pairs) {
      if (nearest[pair.first][pair.first_side] != &pair ||
          nearest[pair.second][pair.second_side] != &pair)
        continue;
      points[pair.first].links[pair.first_side] = pair.second;
      points[pair.second].links[pair.second_side] = pair.first;
    }
    std::erase_if(pairs, [&](const Pair& pair) {
      return points[pair.first].links[pair.first_side] >= 0 ||
             points[pair.second].links[pair.second_side] >= 0;
    });
  }
}

// Smoothing moves a bent edge toward its centre, by sigma**2 / 2 times its curvature. Returns the
// place of point i of the chain without that.
Vector unshrunk(const std::vector<EdgePoint>& points, const std::vector<Index>& chain,
                bool is_closed, Index i, double sigma) {
  const Index size = std::ssize(chain);
  const Index reach =
      std::min(Index(std::ceil(2 * sigma)), is_closed ? size / 8 : std::min(i, size - 1 - i));
  const EdgePoint& own = points[chain[i]];
  const EdgePoint &before = points[chain[(i - reach + size) % size]],
                  &after = points[chain[(i + reach) % size]];
  const Vector chord = after.place - before.place;
  if (std::norm(chord) < 1) return own.place;
  const Vector spread = aligned(after.normal, own.normal) - aligned(before.normal, own.normal);
  const double curvature = dot(spread, chord) / std::norm(chord);
  return own.place + own.normal * std::clamp(curvature * sigma * sigma / 2, -sigma / 4, sigma / 4);
}

}  // namespace

Contours link_edges(Context& context, Grid grid, Spacing spacing, double sigma,
                    GradientArrays<const float> slopes, const Index* pixels, Index count) {
  std::vector<EdgePoint> points(count);
  parallel_runs(context, count, [&](Index begin, Index end) {
    for (Index i = begin; i < end; ++i) points[i] = locate(grid, spacing, slopes, pixels[i]);
  });
  link_points(context, grid, spacing, {pixels, std::size_t(count)}, points);

  Contours contours;
  contours.points.reserve(count);
  std::vector<bool> is_taken(count);
  std::vector<Index> chain;
  Pacer pacer(context);
  for (const bool is_closed : {false, true}) {  // What has no end is a loop.
    for (Index first = 0; first < count; ++first) {
      if (is_taken[first] || (!is_closed && std::ranges::min(points[first].links) >= 0)) continue;
      chain.clear();
      Index with_gradient = 0;
      for (Index i = first, from = is_closed ? points[i].links[0] : -1; i >= 0 && !is_taken[i];) {
        chain.push_back(i), is_taken[i] = true, pacer.advance(8);
        const bool goes_ahead = points[i].links[0] == from;
        with_gradient += goes_ahead ? 1 : -1;
        from = std::exchange(i, points[i].links[goes_ahead]);
      }
      if (with_gradient < 0) std::ranges::reverse(chain);
      for (Index i = 0; i < std::ssize(chain); ++i) {
        const Vector place = unshrunk(points, chain, is_closed, i, sigma);
        contours.points.push_back(
            {place.real() / spacing.row, place.imag() / spacing.column, pixels[chain[i]]});
      }
      contours.chains.push_back({std::ssize(contours.points), is_closed});
    }
  }
  return contours;
}

}  // namespace fastseg
