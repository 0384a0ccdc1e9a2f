#include "cuts/local_updates.hpp"

#include <algorithm>
#include <mutex>
#include <vector>

#include "core/simd_math.hpp"

FASTSEG_SIMD_BEGIN
namespace {

using Link = RandomField::Link;

// One site's cost for each label, and the distribution that follows from them.
class SiteCosts {
 public:
  explicit SiteCosts(const RandomField& field)
      : field_(field), count_(field.labels), costs_(3 * count_), odds_(round_up(count_, kLanes)) {}

  void given_labels(Index site, const std::int32_t* labels) {
    std::copy_n(field_.unary(site), count_, costs_.data());
    field_.for_each_link(site, [&](Link link) {
      if (field_.potts >= 0)
        costs_[labels[link.neighbor]] -= link.weight * field_.potts;
      else
        add(costs_.data(), link.weight, field_.costs_beside(link.is_tail, labels[link.neighbor]));
    });
  }

  // The expected costs. The neighbours' beliefs are pooled first, so the table is applied once.
  void given_marginals(Index site, const double* marginals) {
    double *costs = costs_.data(), *pooled = costs + count_;
    std::copy_n(field_.unary(site), count_, costs);
    std::fill_n(pooled, 2 * count_, 0);
    field_.for_each_link(site, [&](Link link) {
      const double* belief = marginals + link.neighbor * count_;
      if (field_.potts >= 0)
        add(costs, -link.weight * field_.potts, belief);
      else
        add(pooled + link.is_tail * count_, link.weight, belief);
    });
    for (Index i = 0; i < 2 * count_ && field_.potts < 0; ++i)
      if (pooled[i] > 0) add(costs, pooled[i], field_.costs_beside(i >= count_, i % count_));
  }

  double cost(Index label) const { return costs_[label]; }
  Index cheapest() const { return std::min_element(&costs_[0], &costs_[count_]) - &costs_[0]; }

  // Boltzmann's distribution, in which a forbidden label has probability 0 exactly.
  const double* probabilities(double temperature) {
    const double least = costs_[cheapest()], per_octave = std::log(2.) * temperature;
    for (Index l = 0; l < count_; ++l)
      odds_[l] = static_cast<float>(std::max((least - costs_[l]) / per_octave, -200.));
    for (Index l = 0; l < count_; l += kLanes)
      store(&odds_[l], load(&odds_[l]) > -100 ? exp2(load(&odds_[l])) : Floats{});
    double sum = 0;
    for (Index l = 0; l < count_; ++l) sum += odds_[l];
    for (Index l = 0; l < count_; ++l) costs_[l] = odds_[l] * (1 / sum);
    return costs_.data();
  }

  void add(double* __restrict sums, double factor, const double* __restrict terms) const {
    for (Index l = 0; l < count_; ++l) sums[l] += factor * terms[l];
  }

 private:
  const RandomField& field_;
  const Index count_;
  std::vector<double> costs_;
  std::vector<float> odds_;
};

// Calls update(scratch, site) for each site, and returns the sum or maximum of what it returns.
template <class Result>
Result sweep(Context& context, const RandomField& field, auto combine, auto update) {
  Result total{};
  std::mutex mutex;
  for (const auto& sites : field.colors) {
    const Index run = std::max<Index>(1, (1 << 14) / field.labels);
    parallel_runs(context, std::ssize(sites), run, [&](Index begin, Index end) {
      SiteCosts scratch(field);
      Result part{};
      for (Index i = begin; i < end; ++i) part = combine(part, update(scratch, sites[i]));
      const std::lock_guard lock(mutex);
      total = combine(total, part);
    });
  }
  return total;
}

// SplitMix64. A draw depends on the seed and the site, and not on the order of the work.
double uniform(std::uint64_t seed, Index site) {
  std::uint64_t bits = seed + site * 0x9e3779b97f4a7c15u;
  bits = (bits ^ bits >> 30) * 0xbf58476d1ce4e5b9u;
  bits = (bits ^ bits >> 27) * 0x94d049bb133111ebu;
  return static_cast<double>((bits ^ bits >> 31) >> 11) * 0x1p-53;
}

}  // namespace

Index icm_sweep(Context& context, const RandomField& field, std::int32_t* labels) {
  return sweep<Index>(context, field, std::plus(), [&](SiteCosts& costs, Index site) -> Index {
    costs.given_labels(site, labels);
    const Index best = costs.cheapest();
    if (costs.cost(best) >= costs.cost(labels[site])) return 0;
    labels[site] = static_cast<std::int32_t>(best);
    return 1;
  });
}

void gibbs_sweep(Context& context, const RandomField& field, double temperature, std::uint64_t seed,
                 std::int32_t* labels, double* marginals) {
  sweep<int>(context, field, std::plus(), [&](SiteCosts& costs, Index site) {
    costs.given_labels(site, labels);
    const double* probabilities = costs.probabilities(temperature);
    if (marginals) costs.add(marginals + site * field.labels, 1, probabilities);
    double left = uniform(seed, site);
    for (std::int32_t l = 0; l < field.labels && left >= 0; left -= probabilities[l++])
      if (probabilities[l] > 0) labels[site] = l;
    return 0;
  });
}

double mean_field_sweep(Context& context, const RandomField& field, double temperature,
                        double* marginals) {
  return sweep<double>(context, field, std::ranges::max, [&](SiteCosts& costs, Index site) {
    costs.given_marginals(site, marginals);
    const double* probabilities = costs.probabilities(temperature);
    double change = 0, *belief = marginals + site * field.labels;
    for (Index l = 0; l < field.labels; ++l)
      change =
          std::max(change, std::abs(probabilities[l] - std::exchange(belief[l], probabilities[l])));
    return change;
  });
}

FASTSEG_SIMD_END

FASTSEG_PROVIDE(icm_sweep);
FASTSEG_PROVIDE(gibbs_sweep);
FASTSEG_PROVIDE(mean_field_sweep);
