#include "core/buffer.hpp"

#ifdef __linux__
#include <sys/mman.h>
#endif

namespace fastseg {

// Aligned by hand: glibc does not reuse freed over-aligned blocks, so each call would fault anew.
void* allocate_aligned(std::size_t bytes, std::unique_ptr<std::byte[]>& owner) {
  constexpr std::size_t kCacheLine = 64, kHugePage = 2 << 20;
  // Huge pages cut both the cost of first touch and the TLB misses of a search across a grid.
  const bool huge = bytes >= kHugePage;
  const std::size_t alignment = huge ? kHugePage : kCacheLine;
  if (huge) bytes = round_up(bytes, kHugePage);
  std::size_t space = bytes + alignment;
  owner.reset(new std::byte[space]);
  void* start = owner.get();
  std::align(alignment, bytes, start, space);
#ifdef __linux__
  if (huge) madvise(start, bytes, MADV_HUGEPAGE);
#endif
  return start;
}

}  // namespace fastseg
