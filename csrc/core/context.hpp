// One call's threads, and the way to stop it.
#pragma once

#include <atomic>
#include <chrono>
#include <exception>
#include <thread>

#include "core/grid.hpp"

namespace fastseg {

struct Cancelled : std::exception {
  const char* what() const noexcept override { return "the call was cancelled"; }
};

class Context {
 public:
  // Returns non-zero to stop the call. It is only ever run on the thread that made the call.
  using InterruptCheck = int (*)();

  void configure(int workers, InterruptCheck interrupted) {
    workers_ = workers;
    interrupted_ = interrupted;
  }
  int workers() const { return workers_; }

  void cancel() { cancelled_.store(true, std::memory_order_relaxed); }

  // Whether the call is to stop. Costs a clock reading.
  bool poll() {
    if (cancelled_.load(std::memory_order_relaxed)) return true;
    if (!interrupted_ || std::this_thread::get_id() != caller_) return false;
    if (Clock::now() < next_check_) return false;
    const bool stop = interrupted_() != 0;
    if (stop) cancel();
    next_check_ = Clock::now() + kCheckInterval;
    return stop;
  }

  // Long loops call this every few milliseconds, from any thread.
  void checkpoint() {
    if (poll()) throw Cancelled();
  }

 private:
  using Clock = std::chrono::steady_clock;
  // The check takes the interpreter's lock, which another thread may hold for 5 ms.
  static constexpr std::chrono::milliseconds kCheckInterval{50};

  int workers_ = 1;
  InterruptCheck interrupted_ = nullptr;
  std::thread::id caller_ = std::this_thread::get_id();
  Clock::time_point next_check_ = Clock::now() + kCheckInterval;
  std::atomic<bool> cancelled_ = false;
};

// Tells the caller how an iteration has ended. It may be empty.
struct Progress {
  int (*report)(void* listener, Index iteration, double objective);  // Non-zero stops the call.
  void* listener;

  explicit operator bool() const { return listener != nullptr; }
  void operator()(Index iteration, double objective) const {
    if (report(listener, iteration, objective) != 0) throw Cancelled();
  }
};

// Checkpoints for a loop whose steps are too short to read the clock in each.
class Pacer {
 public:
  explicit Pacer(Context& context) : context_(context) {}

  // `work` is in units of about one pixel visited.
  void advance(Index work = 1) {
    if ((budget_ -= work) > 0) [[likely]]
      return;
    budget_ = kWorkBetweenCheckpoints;
    context_.checkpoint();
  }

 private:
  static constexpr Index kWorkBetweenCheckpoints = 1 << 15;
  Context& context_;
  Index budget_ = kWorkBetweenCheckpoints;
};

}  // namespace fastseg
