// F* (Fischler, Tenenbaum and Wolf 1981): a path array, swept down and up until nothing changes.
#pragma once

#include <vector>

#include "core/context.hpp"
#include "core/dispatch.hpp"
#include "paths/pixel_set.hpp"
#include "paths/step_model.hpp"

namespace fastseg {

// A tile that needs a visit, and the least distance that is about to change in it.
struct TileRequest {
  Index tile;
  double distance;
};

// Leaves `distance`, which is set at the sources, as best_first does, to the last bit. The work
// that is left once the nearest goal is settled stays in `pending`; with that and no new sources, a
// later call goes on to other goals. Returns the most passes, down and up, that any tile has had.
inline Kernel<Index(Context&, const CostMap& map, const PixelSet& sources, const PixelSet& goals,
                    double limit, std::vector<TileRequest>& pending, double* distance)>
    fstar;

}  // namespace fastseg
