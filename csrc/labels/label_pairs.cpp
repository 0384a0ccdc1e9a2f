#include "labels/label_pairs.hpp"

#include <algorithm>

#include "core/groups.hpp"
#include "core/thread_pool.hpp"

namespace fastseg {

std::vector<LabelPair> sum_by_pair(Context& context,
                                   const std::vector<std::vector<LabelPair>>& parts,
                                   Index first_count, Index second_count) {
  // Each first label's entries are added up by the second.
  auto [starts, pairs] = Groups<LabelPair>(first_count, [&](auto add) {
    for (const auto& part : parts) {
      context.checkpoint();
      for (const LabelPair& entry : part) add(entry.first, entry);
    }
  });
  std::vector<Index> places(second_count, -1);
  Pacer pacer(context);
  Index kept = 0;
  for (Index label = 0, next = 0; label < first_count; ++label) {
    const Index first = kept;
    for (; next < starts[label + 1]; ++next, pacer.advance()) {
      Index& place = places[pairs[next].second];
      if (place >= first)
        pairs[place].amount += pairs[next].amount;
      else
        pairs[place = kept++] = pairs[next];
    }
    std::ranges::sort(pairs.begin() + first, pairs.begin() + kept, {}, &LabelPair::second);
  }
  pairs.resize(kept);
  return std::move(pairs);
}

std::vector<LabelPair> count_overlaps(Context& context, const std::int32_t* first,
                                      const std::int32_t* second, Index size, Index first_count,
                                      Index second_count) {
  const Tiling tiling = light_bands({1, 1, size});
  std::vector<std::vector<LabelPair>> parts(tiling.size());
  parallel_for(context, tiling.size(), [&](Index part) {
    const Index stop = tiling[part].end.column;
    for (Index i = tiling[part].begin.column, end = i; i < stop; i = end) {
      while (end < stop && first[end] == first[i] && second[end] == second[i]) ++end;
      if (first[i] >= 0 && second[i] >= 0)
        parts[part].push_back({first[i], second[i], double(end - i)});
    }
  });
  return sum_by_pair(context, parts, first_count, second_count);
}

}  // namespace fastseg
