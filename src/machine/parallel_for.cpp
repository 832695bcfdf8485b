#include "machine/parallel_for.hpp"

#include <algorithm>
#include <mutex>

namespace hopfit {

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
#pragma omp parallel num_threads(static_cast<int>(threads))
  {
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
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hopfit
