// Sequential min-sum belief propagation, and its tree-reweighted form TRW-S (Kolmogorov 2006).
#pragma once

#include <cstdint>

#include "core/dispatch.hpp"
#include "cuts/random_field.hpp"

namespace fastseg {

// Passes over the sites backward and then forward, and reads `labels` off on the way. `messages` is
// (edges, labels), and 0 at first. If `reweighted`, returns a lower bound on the least energy.
inline Kernel<double(Context&, const RandomField&, bool reweighted, double* messages,
                     std::int32_t* labels)>
    propagate_beliefs;

}  // namespace fastseg
