#pragma once

#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <tuple>
#include <vector>

namespace hopfit {

/// How many batches each worker holds, and so who gets the next one.
class WorkerLoads {
 public:
  /// `threads` has an entry for each rank; the master's is not used.
  explicit WorkerLoads(std::span<const int> threads)
      : threads_(threads.begin(), threads.end()), held_(threads.size()), turns_(threads.size()) {
    for (int rank = 1; rank < std::ssize(threads); ++rank) {
      by_load_.insert(key(rank));
      total_threads_ += threads[rank];
    }
  }

  /// Makes equally loaded workers take turns. Otherwise the lowest rank is chosen, and few hear of a quick
  /// job.
  void take_turns() { takes_turns_ = true; }

  std::size_t total_threads() const { return total_threads_; }
  std::size_t total_held() const { return total_held_; }
  /// Batches a thread: below 1, one of the rank's threads has nothing to do.
  double load(int rank) const { return static_cast<double>(held_[rank]) / threads_[rank]; }

  /// The least loaded worker, if its load is below `limit`.
  std::optional<int> least_below(double limit) const {
    if (by_load_.empty() || std::get<double>(*by_load_.begin()) >= limit) return {};
    return std::get<int>(*by_load_.begin());
  }

  void add(int rank, int batches) {
    by_load_.erase(key(rank));
    held_[rank] += batches;
    total_held_ += batches;
    if (takes_turns_ && batches > 0) ++turns_[rank];
    by_load_.insert(key(rank));
  }

 private:
  using Key = std::tuple<double, std::size_t, int>;
  Key key(int rank) const { return {load(rank), turns_[rank] / threads_[rank], rank}; }

  std::vector<int> threads_;
  std::vector<int> held_;
  std::vector<std::size_t> turns_;
  bool takes_turns_ = false;
  std::set<Key> by_load_;
  std::size_t total_threads_ = 0;
  std::size_t total_held_ = 0;
};

}  // namespace hopfit
