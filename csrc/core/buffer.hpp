// Large, aligned, uninitialised working memory.
#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <memory>
#include <new>

#include "core/grid.hpp"

namespace fastseg {

void* allocate_aligned(std::size_t bytes, std::unique_ptr<std::byte[]>& owner);

template <class T>
class Buffer {
 public:
  explicit Buffer(Index size) {
    if (size > std::numeric_limits<Index>::max() / Index{2 * sizeof(T)}) throw std::bad_alloc();
    data_ = static_cast<T*>(allocate_aligned(size * sizeof(T), memory_));
  }
  Buffer(Index size, T value) : Buffer(size) { std::fill_n(data_, size, value); }

  T* data() const { return data_; }
  T& operator[](Index i) const { return data_[i]; }

 private:
  std::unique_ptr<std::byte[]> memory_;
  T* data_ = nullptr;
};

}  // namespace fastseg
