#include "regions/agglomeration.hpp"

#include "core/thread_pool.hpp"

namespace fastseg {

void average_levels(Context& context, const RegionSums& regions, const BorderModel& model,
                    std::span<const double> shares, float* levels) {
  std::vector<std::vector<float>> found(shares.size(), std::vector<float>(regions.edge_count));
  parallel_for(context, std::ssize(shares), [&](Index run) {
    meeting_levels(context, regions.count, agglomerate(context, regions, model, shares[run], 1),
                   regions.edges, regions.edge_count, found[run].data());
  });
  for (Index e = 0; e < regions.edge_count; ++e) {
    float sum = 0;
    for (const std::vector<float>& run : found) sum += run[e];
    levels[e] = sum / static_cast<float>(shares.size());
  }
}

}  // namespace fastseg
