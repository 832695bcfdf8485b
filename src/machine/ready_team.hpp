#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>

namespace hopfit {

/// Threads that stand by for one thread's short loops. An OpenMP loop waits for every thread to come, which
/// takes milliseconds whenever other programs want the cores. Here a helper that is late is left out.
class ReadyTeam {
 public:
  using Job = std::function<void()>;

  explicit ReadyTeam(int threads) : threads_(threads) {}
  int threads() const { return threads_; }

  /// Runs `job` on this thread, and on each helper that comes before it has returned here. It must not throw.
  void run(const Job& job);
  /// A helper's life, until close().
  void help();
  void close();

 private:
  template <class Condition>
  void await(const Condition& is_met);
  void signal();

  int threads_;
  std::atomic<const Job*> job_ = nullptr;
  std::atomic<unsigned> jobs_posted_ = 0, helping_ = 0, sleeping_ = 0;
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  std::condition_variable changed_;
};

/// Runs `work` on this thread. If `is_worthwhile`, a ReadyTeam serves its loops, so that ones of some tens of
/// microseconds can be shared.
void with_ready_threads(bool is_worthwhile, const std::function<void()>& work);

}  // namespace hopfit
