// Choosing, at run time, among the builds of a kernel for each instruction set.
#pragma once

#include <array>
#include <utility>

namespace fastseg {

enum class Isa { baseline, avx2, avx512 };

// The best that this processor and its operating system support.
Isa best_isa();

// Set once, when the module is imported.
inline Isa active_isa = Isa::baseline;

// A function that is defined in a *.simd.cpp file and named there by FASTSEG_PROVIDE.
template <class Signature>
class Kernel;

template <class Result, class... Args>
class Kernel<Result(Args...)> {
 public:
  Result operator()(Args... args) const {
    return builds_[static_cast<int>(active_isa)](std::forward<Args>(args)...);
  }
  bool provide(Isa isa, Result (*build)(Args...)) {
    builds_[static_cast<int>(isa)] = build;
    return true;
  }

 private:
  std::array<Result (*)(Args...), 3> builds_{};
};

}  // namespace fastseg
