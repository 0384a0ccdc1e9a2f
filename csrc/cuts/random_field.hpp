// An energy on a general graph, as the methods that update one site at a time see it.
#pragma once

#include <vector>

#include "cuts/graph.hpp"

namespace fastseg {

class RandomField {
 public:
  using Id = Graph::Id;

  struct Link {
    Id neighbor, edge;
    bool is_tail;  // Whether this site is the edge's tail.
    double weight;
  };

  // `unary` is (sites, labels), `pairwise` (labels, labels). All of them outlive the field.
  RandomField(const Graph& shape, Index label_count, const double* unary_costs,
              const double* pairwise, const double* weights);

  const double* unary(Index site) const { return unary_ + site * labels; }

  // The costs of a site's labels when the site at the link's other end has `label`.
  const double* costs_beside(bool is_tail, Index label) const {
    return &tables_[(is_tail * labels + label) * labels];
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_link(Index site, Visit&& visit) const {
    for (Index arc = graph.first_arc[site], last = graph.first_arc[site + 1]; arc < last; ++arc) {
      const Id end = arc_ends_[arc];
      visit(Link{graph.ends[end ^ 1], end / 2, end % 2 == 0, weights_[end / 2]});
    }
  }

  const Graph& graph;
  const Index labels;
  // The cost of unequal labels if that is all that the pairwise costs are; otherwise negative.
  double potts = -1;
  // Sets of sites that share no edge, and so can be updated at once.
  std::vector<std::vector<Id>> colors;

 private:
  const double *unary_, *weights_;
  const std::vector<Id> arc_ends_;
  std::vector<double> tables_;  // The pairwise costs, then their transpose.
};

}  // namespace fastseg
