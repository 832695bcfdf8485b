#include "model/shards.hpp"

#include <mutex>

#include <condition_variable>
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

/// Reduces items in order, on whichever thread brings the one that is due.
class OrderedReduction {
 public:
  OrderedReduction(std::size_t count, std::function<void(std::size_t)> reduce)
      : reduce_(std::move(reduce)),
        is_ready_(count + 1),
        most_waiting_(std::size_t{2} * available_threads()) {}

  /// Waits while the reduction lags, so that results do not pile up behind a slow disk.
  void add(std::size_t item) {
    std::unique_lock lock(mutex_);
    is_ready_[item] = true;
    if (state_ != State::kIdle)
      return advanced_.wait(lock, [&] { return state_ != State::kReducing || item < next_ + most_waiting_; });
    for (state_ = State::kReducing; is_ready_[next_]; ++next_, advanced_.notify_all()) reduce_next(lock);
    state_ = State::kIdle;
    advanced_.notify_all();
  }

 private:
  enum class State : std::uint8_t { kIdle, kReducing, kFailed };

  void reduce_next(std::unique_lock<std::mutex>& lock) {
    lock.unlock();
    try {
      reduce_(next_);
    } catch (...) {
      lock.lock();
      state_ = State::kFailed;
      advanced_.notify_all();
      throw;
    }
    lock.lock();
  }

  std::function<void(std::size_t)> reduce_;
  std::vector<bool> is_ready_;
  std::size_t most_waiting_, next_ = 0;
  State state_ = State::kIdle;
  std::mutex mutex_;
  std::condition_variable advanced_;
};

}  // namespace

bool keeps_checkpoint() { return Runner::current() != nullptr && Runner::current()->has_checkpoint(); }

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
  OrderedReduction order(count, [&](std::size_t i) {
    reduce(shards.first + i);
    progress.advance();
  });
  const auto do_shard = [&](std::size_t i) {
    map(shards.first + i);
    order.add(i);
  };
  parallel_for(count, do_shard, Sharing::only_if(shards.seconds >= kWorthThreads));
}

}  // namespace hopfit
