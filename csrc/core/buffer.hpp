// Large, aligned, uninitialised working memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>

#include "core/grid.hpp"

namespace fastseg {

// Huge pages cut both the cost of first touch and the TLB misses of a search across a large grid.
void advise_huge_pages(void* memory, std::size_t bytes);

template <class T>
class Buffer {
 public:
  Buffer() = default;
  explicit Buffer(Index size) {
    if (size > std::numeric_limits<Index>::max() / Index{2 * sizeof(T)}) throw std::bad_alloc();
    const std::size_t bytes = size * sizeof(T);
    // Aligned by hand: glibc does not reuse freed over-aligned blocks, so each call would fault.
    std::size_t space = bytes + kCacheLine;
    memory_.reset(new std::byte[space]);
    void* start = memory_.get();
    data_ = static_cast<T*>(std::align(kCacheLine, bytes, start, space));
    advise_huge_pages(data_, bytes);
  }
  Buffer(Index size, T value) : Buffer(size) { std::fill_n(data_, size, value); }

  T* data() const { return data_; }
  T& operator[](Index i) const { return data_[i]; }

 private:
  static constexpr std::size_t kCacheLine = 64;
  std::unique_ptr<std::byte[]> memory_;
  T* data_ = nullptr;
};

}  // namespace fastseg
