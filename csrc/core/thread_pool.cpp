#include "core/thread_pool.hpp"

#include <algorithm>
#include <atomic>
#include <chrono>
#include <condition_variable>
#include <mutex>
#include <optional>
#include <system_error>
#include <thread>
#include <vector>

#ifndef _WIN32
#include <pthread.h>
#endif

namespace fastseg {
namespace {

using namespace std::chrono_literals;

thread_local bool inside_task = false;

// Waking a thread takes as long as a small job, so a thread stays awake for a moment first.
// Only an idle thread yields meanwhile. Beside another library's spinning threads, one that yields
// loses its core for milliseconds.
template <class Condition>
void spin_briefly(Condition&& done, bool is_idle = false) {
  const auto deadline = std::chrono::steady_clock::now() + 200us;
  while (!done() && std::chrono::steady_clock::now() < deadline)
    if (is_idle) std::this_thread::yield();
}

// A thread's own run of tasks. It works from the front, and idle threads take from the back. From
// one loop to the next a thread thus meets the same data, which is still in its core's cache.
class alignas(64) Share {
 public:
  void assign(Index begin, Index end) { front_ = begin, back_ = end, left_ = end - begin; }
  std::optional<Index> take(bool is_owner) {
    if (left_.load(std::memory_order_relaxed) <= 0 || left_-- <= 0) return std::nullopt;
    return is_owner ? front_++ : --back_;
  }

 private:
  Index front_;
  std::atomic<Index> back_, left_;
};

struct Job {
  Context& context;
  const std::function<void(Index)>& task;
  std::vector<Share> shares;
  std::size_t seated = 1;        // Threads that have joined, the caller first. Guarded by the pool.
  std::atomic<int> helpers = 0;  // Those still at work.
  std::atomic<bool> failed = false;
  std::exception_ptr error = nullptr;

  void work(std::size_t seat) {
    inside_task = true;
    try {
      for (std::size_t i = 0; i < shares.size(); ++i) {
        while (const auto next = shares[(seat + i) % shares.size()].take(i == 0)) {
          context.checkpoint();
          task(*next);
        }
      }
    } catch (...) {
      if (!failed.exchange(true)) error = std::current_exception();
      context.cancel();
    }
    inside_task = false;
  }
};

// Sleeping on a mutex that is held for a few instructions would cost far more than waiting.
std::unique_lock<std::mutex> lock_eagerly(std::mutex& mutex) {
  std::unique_lock lock(mutex, std::try_to_lock);
  if (!lock) spin_briefly([&] { return lock.try_lock(); });
  if (!lock) lock.lock();
  return lock;
}

class Pool {
 public:
  void run(Job& job) {
    offer(job);
    job.work(0);
    withdraw(job);
    spin_briefly([&] { return job.helpers == 0; });
    while (job.helpers != 0) {
      job.context.poll();
      std::unique_lock lock(mutex_);
      helper_left_.wait_for(lock, 10ms, [&] { return job.helpers == 0; });
    }
  }

 private:
  void offer(Job& job) {
    const std::size_t wanted = job.shares.size() - 1;
    {
      const auto lock = lock_eagerly(mutex_);
      try {
        for (; threads_ < wanted; ++threads_) std::thread([this] { serve(); }).detach();
      } catch (const std::system_error&) {
        // At the system's limit on threads, those that exist do the work.
      }
      open_jobs_.push_back(&job);
      ++offers_;
    }
    for (std::size_t i = 0; i < wanted; ++i) job_offered_.notify_one();
  }

  void withdraw(Job& job) {
    const auto lock = lock_eagerly(mutex_);
    std::erase(open_jobs_, &job);
  }

  [[noreturn]] void serve() {
    for (auto lock = lock_eagerly(mutex_);;) {
      if (!open_jobs_.empty()) {
        help(*open_jobs_.front(), lock);
        continue;
      }
      const unsigned seen = offers_;
      lock.unlock();
      spin_briefly([&] { return offers_ != seen; }, true);
      lock = lock_eagerly(mutex_);
      job_offered_.wait(lock, [&] { return offers_ != seen; });
    }
  }

  void help(Job& job, std::unique_lock<std::mutex>& lock) {
    const std::size_t seat = job.seated++;
    if (job.seated == job.shares.size()) std::erase(open_jobs_, &job);
    ++job.helpers;
    lock.unlock();
    job.work(seat);
    lock = lock_eagerly(mutex_);
    std::erase(open_jobs_, &job);
    --job.helpers;  // From here on the job may be gone.
    helper_left_.notify_all();
  }

  std::mutex mutex_;
  std::condition_variable job_offered_, helper_left_;
  std::vector<Job*> open_jobs_;
  std::atomic<unsigned> offers_ = 0;
  std::size_t threads_ = 0;
};

// Never destroyed: its threads may outlive static destructors. A forked child has none of those
// threads, and perhaps a locked mutex, so it starts afresh.
Pool* pool = [] {
#ifndef _WIN32
  pthread_atfork(nullptr, nullptr, [] { pool = new Pool; });
#endif
  return new Pool;
}();

}  // namespace

void parallel_for(Context& context, Index count, const std::function<void(Index)>& task) {
  const Index threads = std::min<Index>(context.workers(), count);
  if (threads <= 1 || inside_task) {
    for (Index i = 0; i < count; ++i) {
      context.checkpoint();
      task(i);
    }
    return;
  }
  Job job{context, task, std::vector<Share>(threads)};
  for (Index i = 0; i < threads; ++i)
    job.shares[i].assign(count * i / threads, count * (i + 1) / threads);
  pool->run(job);
  if (job.error) std::rethrow_exception(job.error);
  context.checkpoint();  // An interrupt may have come while the last tasks were finishing.
}

}  // namespace fastseg
