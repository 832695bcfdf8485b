#include "model/resumable.hpp"

#include <algorithm>

namespace hopfit {

void Resumable::expect(std::size_t bytes) {
  constexpr std::size_t kBytesAMillisecond = 250'000;
  due_ = std::max(due_, start_ + std::chrono::milliseconds(50 * bytes / kBytesAMillisecond));
}

void Resumable::save_if_due(const std::function<Bytes()>& state) {
  const bool stops = runner_->is_asked_to_stop();
  const Clock::time_point before = Clock::now();
  if (!stops && before < due_) return;
  runner_->save_snapshot(id_, state());
  if (stops) runner_->stop("the step '" + name_ + "'");
  // The file only grows, so the gaps do too: a kill loses at most a ninth of the step. Saving takes 2%.
  const Clock::time_point now = Clock::now();
  due_ = now + std::max<Clock::duration>({kLeastInterval, (now - start_) / 8, 50 * (now - before)});
}

}  // namespace hopfit
