#include "regions/spectral.hpp"

#include <algorithm>
#include <vector>

#include "core/array.hpp"

#include "regions/multigrid.hpp"

FASTSEG_SIMD_BEGIN
namespace {

constexpr Index kAtOnce = kVectorsAtOnce, kRun = 64;  // A run of nodes stays in the first cache.

Values read_values(const double* from) { return load_as<Values>(from); }
void write_values(double* to, Values values) { std::memcpy(to, &values, sizeof values); }

Values times(const Values& a, const Values& b) {
  Values product;
  for (Index i = 0; i < kParts; ++i) product.parts[i] = a.parts[i] * b.parts[i];
  return product;
}

double entry(const Values& values, Index i) {
  return read<double>(reinterpret_cast<const std::uint8_t*>(&values) + i * sizeof(double));
}

// Adds the outer products of `count` pairs to a square of a matrix.
void add_products(const Values* left, const Values* right, Index count, double* out, Index stride) {
  constexpr Index kRows = kAtOnce / kParts;  // As many as there are registers for.
  for (Index first = 0; first < kAtOnce; first += kRows) {
    Values sums[kRows];
    for (Index r = 0; r < kRows; ++r) sums[r] = read_values(out + (first + r) * stride);
    for (Index i = 0; i < count; ++i)
      for_each_constant<kRows>(
          [&](auto r) { sums[r] = sums[r].plus(entry(left[i], first + r), right[i]); });
    for (Index r = 0; r < kRows; ++r) write_values(out + (first + r) * stride, sums[r]);
  }
}

// A block is `batches_` arrays of Values, and the three blocks' arrays are numbered through.
class Blocks final : public SearchSpace {
 public:
  Blocks(Context& context, const Eigenproblem& problem, const double* start)
      : graph_(problem.levels.front().graph),
        parts_(problem.levels.back().graph),
        components_(problem.components),
        width_(problem.width),
        batches_(width_ / kAtOnce),
        cycle_(context, problem.levels, problem.shift),
        memory_(3 * batches_ * graph_.nodes) {
    for_each_entry(context, [&](Index batch, Index node) {
      array(batch)[node] = read_values(start + node * width_ + batch * kAtOnce);
      // With this for a residual, the first correction is a step of inverse iteration.
      correction(batch)[node] = Values{}.plus(graph_.volumes[node], array(batch)[node]);
      move(batch)[node] = {};
    });
  }

  void correct(Context& context, double* overlaps, double* energies) override {
    for (Index batch = 0; batch < batches_; ++batch) precondition(context, correction(batch));
    const Index side = 3 * width_;
    const auto sums =
        sum_over_runs(context, 2 * side * side, [&](Index first, Index count, double* out) {
          Values weighted[kRun], images[kRun];
          for (Index b = 0; b < 3 * batches_; ++b) {
            for (Index i = 0; i < count; ++i) {
              weighted[i] = Values{}.plus(graph_.volumes[first + i], array(b)[first + i]);
              images[i] = laplacian_at(graph_, array(b), first + i);
            }
            for (Index a = 0; a <= b; ++a) {
              double* square = out + (a * side + b) * kAtOnce;
              add_products(array(a) + first, weighted, count, square, side);
              add_products(array(a) + first, images, count, square + side * side, side);
            }
          }
        });
    std::copy_n(sums.begin(), side * side, overlaps);
    std::copy_n(sums.begin() + side * side, side * side, energies);
  }

  void advance(Context& context, const double* coefficients, const double* values,
               double* squares) override {
    sum_over_runs(context, 0, [&](Index first, Index count, double*) {
      const Buffer<Values> made(2 * batches_ * kRun, Values{});
      for (Index to = 0; to < batches_; ++to)
        for (Index from = 0; from < 3 * batches_; ++from)
          add_combination(array(from) + first, count, coefficients + (from * width_ + to) * kAtOnce,
                          &made[(2 * to + (from >= batches_)) * kRun]);
      for (Index batch = 0; batch < batches_; ++batch) {
        const Values *kept = &made[2 * batch * kRun], *moved = kept + kRun;
        for (Index i = 0; i < count; ++i)
          array(batch)[first + i] = kept[i].plus(1, moved[i]), move(batch)[first + i] = moved[i];
      }
    });
    const auto sums = sum_over_runs(context, width_, [&](Index first, Index count, double* out) {
      for (Index batch = 0; batch < batches_; ++batch) {
        const Values value = read_values(values + batch * kAtOnce), *estimate = array(batch);
        Values sum = read_values(out + batch * kAtOnce);
        for (Index node = first; node < first + count; ++node) {
          const double volume = graph_.volumes[node];
          const Values residual =
              laplacian_at(graph_, estimate, node).plus(-volume, times(value, estimate[node]));
          const Values scaled = Values{}.plus(1 / std::sqrt(volume), residual);
          correction(batch)[node] = residual, sum = sum.plus(1, times(scaled, scaled));
        }
        write_values(out + batch * kAtOnce, sum);
      }
    });
    std::ranges::copy(sums, squares);
  }

  void read_estimates(Context& context, double* out) const override {
    for_each_entry(context, [&](Index batch, Index node) {
      write_values(out + node * width_ + batch * kAtOnce, array(batch)[node]);
    });
  }

 private:
  Values* array(Index number) const { return &memory_[number * graph_.nodes]; }
  Values* correction(Index batch) const { return array(batches_ + batch); }
  Values* move(Index batch) const { return array(2 * batches_ + batch); }

  void for_each_entry(Context& context, auto visit) const {
    for (Index batch = 0; batch < batches_; ++batch)
      graph_.parallel_nodes(context, [&](Index node) { visit(batch, node); });
  }

  // add(first node, count, sums) adds to `size` sums. Their order does not depend on the threads.
  std::vector<double> sum_over_runs(Context& context, Index size, auto add) const {
    const Index nodes = graph_.nodes;
    const Index tasks = std::clamp<Index>(nodes / std::max<Index>(4096, 12 * width_), 1, 64);
    std::vector<double> sums(tasks * size);
    parallel_for(context, tasks, [&](Index task) {
      Pacer pacer(context);
      for (Index first = nodes * task / tasks, end = nodes * (task + 1) / tasks; first < end;
           first += kRun, pacer.advance(kRun * batches_ * batches_))
        add(first, std::min(kRun, end - first), sums.data() + task * size);
    });
    for (Index i = (tasks - 1) * size; i-- > 0;) sums[i] += sums[i + size];
    sums.resize(size);
    return sums;
  }

  // The constant of each component is taken off, as those vectors are not sought.
  void precondition(Context& context, Values* vectors) {
    graph_.parallel_nodes(context, [&](Index node) { cycle_.right_side()[node] = vectors[node]; });
    const Values* solved = cycle_.solve(context);
    const auto sums =
        sum_over_runs(context, parts_.nodes * kAtOnce, [&](Index first, Index count, double* out) {
          for (Index node = first; node < first + count; ++node) {
            double* sum = out + components_[node] * kAtOnce;
            write_values(sum, read_values(sum).plus(graph_.volumes[node], solved[node]));
          }
        });
    graph_.parallel_nodes(context, [&](Index node) {
      const Index part = components_[node];
      vectors[node] =
          solved[node].plus(-1 / parts_.volumes[part], read_values(&sums[part * kAtOnce]));
    });
  }

  void add_combination(const Values* vectors, Index count, const double* square,
                       Values* out) const {
    Values rows[kAtOnce];
    for (Index r = 0; r < kAtOnce; ++r) rows[r] = read_values(square + r * width_);
    for (Index i = 0; i < count; ++i) {
      Values sum = out[i];
      for_each_constant<kAtOnce>([&](auto r) { sum = sum.plus(entry(vectors[i], r), rows[r]); });
      out[i] = sum;
    }
  }

  const WeightedGraph graph_, parts_;
  const std::int32_t* const components_;
  const Index width_, batches_;
  Cycle cycle_;
  const Buffer<Values> memory_;
};

}  // namespace

std::unique_ptr<SearchSpace> make_search_space(Context& context, const Eigenproblem& problem,
                                               const double* start) {
  return std::make_unique<Blocks>(context, problem, start);
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(make_search_space);
