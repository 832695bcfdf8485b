#include "model/shards.hpp"

#include <mutex>

#include "machine/parallel_for.hpp"

namespace hopfit {

Runner* runner_for(const Shards& shards) {
  constexpr double kWorthMessages = 5e-3;  // seconds
  Runner* const runner = Runner::current();
  if (runner == nullptr || !runner->is_free()) return nullptr;
  const bool pays = runner->has_workers() && shards.may_travel && shards.count > shards.first + 1 &&
                    shards.seconds >= kWorthMessages;
  return pays || shards.is_logged ? runner : nullptr;
}

void map_reduce_here(std::string_view stage, const Shards& shards,
                     const std::function<void(std::size_t)>& map,
                     const std::function<void(std::size_t)>& reduce) {
  constexpr double kWorthThreads = 1e-4;  // seconds
  const std::size_t count = shards.count - shards.first;
  Stage progress(stage, static_cast<double>(count));
  std::mutex mutex;
  std::vector<bool> mapped(count + 1);
  std::size_t next = 0;
  bool reducing = false;  // stays set if reduce throws
  const auto do_shard = [&](std::size_t i) {
    map(shards.first + i);
    std::unique_lock lock(mutex);
    mapped[i] = true;
    if (std::exchange(reducing, true)) return;
    for (; mapped[next]; ++next) {
      lock.unlock();
      reduce(shards.first + next);
      progress.advance();
      lock.lock();
    }
    reducing = false;
  };
  parallel_for(count, do_shard, Sharing::only_if(shards.seconds >= kWorthThreads));
}

}  // namespace hopfit
