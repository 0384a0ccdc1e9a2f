// One sweep of the methods that update each site from its neighbours.
#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "cuts/random_field.hpp"

namespace fastseg {

// Iterated conditional modes (Besag 1986). Returns how many labels changed.
inline Kernel<Index(Context&, const RandomField&, std::int32_t* labels)> icm_sweep;

// Gibbs sampling (Geman and Geman 1984). Adds the distribution that each label was drawn from to
// `marginals`, (sites, labels), unless that is null.
inline Kernel<void(Context&, const RandomField&, double temperature, std::uint64_t seed,
                   std::int32_t* labels, double* marginals)>
    gibbs_sweep;

// Mean field. Returns the largest change of a probability.
inline Kernel<double(Context&, const RandomField&, double temperature, double* marginals)>
    mean_field_sweep;

}  // namespace fastseg
