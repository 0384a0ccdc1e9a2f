#include "cuts/random_field.hpp"

namespace fastseg {

RandomField::RandomField(const Graph& shape, Index label_count, const double* unary_costs,
                         const double* pairwise, const double* weights)
    : graph(shape),
      labels(label_count),
      unary_(unary_costs),
      weights_(weights),
      arc_ends_(shape.arc_ends()),
      tables_(2 * labels * labels) {
  potts = pairwise[labels - 1];
  for (Index a = 0; a < labels; ++a) {
    for (Index b = 0; b < labels; ++b) {
      const double cost = pairwise[a * labels + b];
      tables_[a * labels + b] = tables_[(labels + b) * labels + a] = cost;
      if (cost != (a == b ? 0 : potts)) potts = -1;
    }
  }

  // Greedy colouring, which makes a chessboard of a grid.
  std::vector<Id> color_of(graph.nodes), blocked_for(graph.degree + 1, -1);
  for (Id site = 0; site < graph.nodes; ++site) {
    for_each_link(site, [&](Link link) {
      if (link.neighbor < site) blocked_for[color_of[link.neighbor]] = site;
    });
    Id& color = color_of[site];
    while (blocked_for[color] == site) ++color;
    if (color == std::ssize(colors)) colors.emplace_back();
    colors[color].push_back(site);
  }
}

}  // namespace fastseg
