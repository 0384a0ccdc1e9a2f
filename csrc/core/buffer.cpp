#include "core/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fastseg {

void advise_huge_pages([[maybe_unused]] void* memory, [[maybe_unused]] std::size_t bytes) {
#ifdef __linux__
  constexpr std::size_t kHugePage = 2 << 20;
  if (bytes >= 2 * kHugePage && std::align(kHugePage, kHugePage, memory, bytes))
    madvise(memory, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
#endif
}

}  // namespace fastseg
