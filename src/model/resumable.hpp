#pragma once

#include <chrono>
#include <functional>

#include "model/runner.hpp"

namespace hopfit {

/// A long step whose state goes into the session's checkpoint, if there is one. For one thread at a time.
/// It must start no logged BatchJob, which a resumed run would skip.
class Resumable {
 public:
  /// `key` tells this step from every other of that name in the run.
  template <class... Key>
  explicit Resumable(std::string_view name, const Key&... key) : name_(name) {
    Runner* const runner = Runner::current();
    if (runner == nullptr || !runner->has_checkpoint()) return;
    runner_ = runner;
    id_ = runner->snapshot_id(to_bytes(name_, key...));
  }

  /// Whether an earlier run saved a state, which is then read.
  template <class... State>
  bool restore(State&... state) const {
    const std::optional<Bytes> saved = runner_ != nullptr ? runner_->load_snapshot(id_) : std::nullopt;
    if (saved) ByteReader{*saved}(state...);
    return saved.has_value();
  }
  /// Puts off the first save of a state so large that it would slow a short step.
  void expect(std::size_t bytes);
  /// Saves the state now and then. After request_stop() it saves, and throws Interrupted.
  template <class... State>
  void offer(const State&... state) {
    if (runner_ != nullptr) save_if_due([&] { return to_bytes(state...); });
  }
  /// The same for a state that is costly to make: make() returns it, and is called only if it is saved.
  template <class Make>
  void offer_made(const Make& make) {
    if (runner_ != nullptr) save_if_due([&] { return to_bytes(make()); });
  }
  /// Saves the final state, unless the step is quicker to repeat.
  template <class... State>
  void keep(const State&... state) {
    if (is_worth_keeping()) save(state...);
  }
  /// Saves a state that a resumed run might not come to again.
  template <class... State>
  void save(const State&... state) {
    if (runner_ != nullptr) runner_->save_snapshot(id_, to_bytes(state...));
  }

 private:
  using Clock = std::chrono::steady_clock;

  void save_if_due(const std::function<Bytes()>& state);
  bool is_worth_keeping() const { return Clock::now() - start_ > kLeastInterval / 4; }

  static constexpr std::chrono::milliseconds kLeastInterval{500};

  std::string name_;
  Runner* runner_ = nullptr;
  std::uint64_t id_ = 0;
  Clock::time_point start_ = Clock::now();
  Clock::time_point due_ = start_ + kLeastInterval;
};

}  // namespace hopfit
