#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <utility>
#include <vector>

namespace hopfit {

/// How many batches each worker holds, and so who gets the next one.
class WorkerLoads {
 public:
  /// `threads` has an entry for each rank; the master's is not used.
  explicit WorkerLoads(std::span<const int> threads)
      : threads_(threads.begin(), threads.end()), held_(threads.size()) {
    for (int rank = 1; rank < std::ssize(threads); ++rank) {
      by_load_.emplace(0, rank);
      total_threads_ += threads[rank];
    }
  }

  std::size_t total_threads() const { return total_threads_; }
  std::size_t total_held() const { return total_held_; }
  /// Batches a thread: below 1, one of the rank's threads has nothing to do.
  double load(int rank) const { return static_cast<double>(held_[rank]) / threads_[rank]; }

  /// The least loaded worker, if its load is below `limit`.
  std::optional<int> least_below(double limit) const {
    if (by_load_.empty() || by_load_.begin()->first >= limit) return {};
    return by_load_.begin()->second;
  }

  void add(int rank, int batches) {
    by_load_.erase({load(rank), rank});
    held_[rank] += batches;
    total_held_ += batches;
    by_load_.emplace(load(rank), rank);
  }

 private:
  std::vector<int> threads_;
  std::vector<int> held_;
  std::set<std::pair<double, int>> by_load_;
  std::size_t total_threads_ = 0;
  std::size_t total_held_ = 0;
};

}  // namespace hopfit
