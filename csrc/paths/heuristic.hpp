// A lower bound on the cost to a box of goals: the least cost times the shortest walk over an empty
// grid.
#pragma once

#include <algorithm>
#include <array>
#include <span>
#include <vector>

#include "paths/step_model.hpp"

namespace fastseg {

// That walk's length is the largest of a few linear forms in |offset|: those that give no step more
// than its length, and three steps exactly theirs. No step lowers such a form by more than its own
// length, so the bound is consistent, for any neighbourhood and spacing.
class Heuristic {
 public:
  Heuristic(const CostMap& map, Box goals, double weight) : goals_(goals) {
    std::vector<Row> rows;
    if (!is_volume_neighborhood(map.neighbors)) rows.push_back({{1, 0, 0}, 0});
    for (int k = 0; k < map.neighbors; k += 2) {
      const Step step = make_step(map, k);
      if (lower(step.offset, {}) == Point{}) rows.push_back({as_triple(step.offset), step.length});
    }
    for (std::size_t a = 0; a < rows.size(); ++a)
      for (std::size_t b = 0; b < a; ++b)
        for (std::size_t c = 0; c < b; ++c) add_form(rows, rows[a], rows[b], rows[c]);
    if (forms_.size() < 4) forms_.resize(4);
    for (Triple& form : forms_)
      for (double& entry : form) entry *= map.least * weight;
  }

  template <int Neighbors>
  double at(Point p) const {
    return from<Neighbors>({p, p + Point{1, 1, 1}});
  }

  // From the nearest point of a box.
  template <int Neighbors>
  double from(Box box) const {
    const auto [planes, rows, columns] = as_triple(gap_between(box, goals_));
    double bound = 0;
    // An image has one form for each wedge between two steps.
    constexpr bool kVolume = is_volume_neighborhood(Neighbors);
    for (const Triple& form : std::span(forms_.data(), kVolume ? forms_.size() : Neighbors / 4)) {
      const double in_plane = form[1] * rows + form[2] * columns;
      bound = std::max(bound, kVolume ? in_plane + form[0] * planes : in_plane);
    }
    return bound;
  }

 private:
  using Triple = std::array<double, 3>;
  struct Row {
    Triple offset;
    double length;
  };

  static Triple as_triple(Point p) { return {double(p.plane), double(p.row), double(p.column)}; }
  static double dot(Triple a, Triple b) { return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]; }
  static Triple cross(Triple a, Triple b) {
    return {a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]};
  }

  // Cramer's rule.
  void add_form(const std::vector<Row>& all, Row a, Row b, Row c) {
    const Triple bc = cross(b.offset, c.offset), ca = cross(c.offset, a.offset),
                 ab = cross(a.offset, b.offset);
    const double determinant = dot(a.offset, bc);
    if (determinant == 0) return;
    Triple form;
    for (int i = 0; i < 3; ++i)
      form[i] = (a.length * bc[i] + b.length * ca[i] + c.length * ab[i]) / determinant;
    const auto fits = [&](const Row& row) {
      return dot(form, row.offset) <= row.length * (1 + 1e-14);
    };
    if (std::ranges::min(form) >= 0 && std::ranges::all_of(all, fits)) forms_.push_back(form);
  }

  Box goals_;
  std::vector<Triple> forms_;
};

}  // namespace fastseg
