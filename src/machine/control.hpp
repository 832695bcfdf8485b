#pragma once

#include <atomic>
#include <functional>
#include <mutex>
#include <string>
#include <string_view>

#include "hopfit/session.hpp"

// How a long computation learns its session's wishes without being handed the session.
namespace hopfit {

class Runner;

class ReadyTeam;

/// What the threads of one session share: their number, the request to cancel, and the latest progress.
class Control {
 public:
  using Listener = std::function<void(const Progress&)>;

  int threads() const { return threads_; }
  void set_threads(int threads) { threads_ = threads; }

  /// Calls nest, and a request to cancel lasts until the outermost ends. Between calls it is ignored.
  void begin_call() noexcept;
  void end_call() noexcept;
  void cancel() noexcept;
  bool is_cancelled() const noexcept { return cancelled_.load(std::memory_order_relaxed); }

  void listen(Listener listener);
  void report(const Progress& progress);
  /// The stage is a view of `name`.
  Progress latest(std::string& name);

  Runner* runner = nullptr;  ///< the session's ranks and checkpoint

 private:
  std::atomic<int> threads_ = 1, calls_ = 0;
  std::atomic<bool> cancelled_ = false;
  std::mutex mutex_;  // for all below
  Listener listener_;
  std::string stage_;
  double done_ = 0, total_ = 0;
};

/// Whom a thread works for.
struct ThreadRole {
  Control* control = nullptr;
  bool in_team = false;        ///< beside other threads, so it starts no more
  bool in_stage = false;       ///< its progress is reported by a step that encloses it
  ReadyTeam* ready = nullptr;  ///< threads that wait for this one's loops

  static ThreadRole current();
  /// For the threads among which this one shares its work out, itself included.
  static ThreadRole for_team() { return {current().control, true, true}; }
};

/// Gives this thread a role while it lives.
class RoleScope {
 public:
  explicit RoleScope(const ThreadRole& role);
  RoleScope(const RoleScope&) = delete;
  RoleScope& operator=(const RoleScope&) = delete;
  ~RoleScope();

 private:
  ThreadRole outer_;
};

/// How many threads the work of this one may be shared among. Outside a session, the cores allowed.
int available_threads();

/// Throws Cancelled if this thread's session asks for it. It costs a few nanoseconds, and every loop that can
/// take a second calls it.
void check_cancelled();

/// A step whose progress the user sees. One that lies inside another stays silent.
class Stage {
 public:
  /// `name` must outlive it. It begins and ends on one thread.
  Stage(std::string_view name, double total);
  Stage(const Stage&) = delete;
  Stage& operator=(const Stage&) = delete;
  ~Stage();

  bool is_shown() const { return control_ != nullptr; }
  // Any thread may call these. They also check_cancelled().
  void advance(double amount = 1);
  /// Never goes back.
  void reach(double done);

 private:
  void update(double amount, double least);

  Control* control_;  // null if silent
  RoleScope scope_;
  std::mutex mutex_;
  Progress progress_;
};

}  // namespace hopfit
