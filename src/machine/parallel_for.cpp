#include "machine/parallel_for.hpp"

#include <algorithm>
#include <mutex>

#include "machine/ready_team.hpp"

namespace hopfit {

std::size_t threads_worth(double seconds) {
  const double least_share = ThreadRole::current().ready != nullptr ? 15e-6 : 500e-6;
  if (seconds < 2 * least_share) return 1;
  return static_cast<std::size_t>(std::min<double>(seconds / least_share, available_threads()));
}

Sharing Sharing::by_time(std::size_t count, double seconds) {
  constexpr std::size_t kTurnsEach = 16;
  const std::size_t threads = threads_worth(seconds);
  return {count / (kTurnsEach * threads) + 1, threads};
}

bool ItemTurns::take_more() {
  check_cancelled();
  item_ = next_.fetch_add(grain_, std::memory_order_relaxed);
  end_ = std::min(item_ + grain_, count_);
  return item_ < end_;
}

void share_items(std::size_t count, Sharing sharing, const std::function<void(ItemTurns&)>& work) {
  std::atomic<std::size_t> next = 0;
  std::size_t threads = std::min((count + sharing.grain - 1) / sharing.grain, sharing.most_threads);
  if (threads > 1) threads = std::min<std::size_t>(threads, available_threads());
  if (threads <= 1) {
    ItemTurns turns(next, count, sharing.grain);
    return work(turns);
  }
  const ThreadRole role = ThreadRole::for_team();
  std::mutex mutex;
  std::exception_ptr failure;
  std::size_t failed_item = 0;
  std::atomic<std::size_t> arrivals = 0;
  const auto take_part = [&] {
    if (arrivals++ >= threads) return;
    const RoleScope scope(role);
    ItemTurns turns(next, count, sharing.grain);
    try {
      work(turns);
    } catch (...) {
      next = count;
      const std::lock_guard lock(mutex);
      if (!failure || turns.item() < failed_item) {
        failure = std::current_exception();
        failed_item = turns.item();
      }
    }
  };
  if (ReadyTeam* const team = ThreadRole::current().ready) {
    team->run(take_part);
  } else {
#pragma omp parallel num_threads(static_cast<int>(threads))
    take_part();
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hopfit
