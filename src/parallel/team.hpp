#pragma once

#include <condition_variable>
#include <mutex>
#include <vector>

#include "machine/control.hpp"
#include "parallel/transport.hpp"

namespace hopfit {

/// One rank's threads during a job. The calling thread carries the messages, so that transfers overlap the
/// work of the others; where it must be the only thread, it does both in turn.
class Team {
 public:
  virtual ~Team() = default;

 protected:
  using Lock = std::unique_lock<std::mutex>;

  explicit Team(Transport* transport) : transport_(transport) {}

  /// Returns when finished().
  void run_threads(int threads);
  /// Queues a message. The caller holds the lock.
  void post(Message message);

  // These are called with the lock held, and the first two release it, by unlocked(), for anything slow.
  /// Does one piece of work, or returns false if none is ready. Does not throw.
  virtual bool work(Lock& lock) = 0;
  virtual void handle(Message message, Lock& lock) = 0;
  virtual bool finished() = 0;

  /// Runs `action` without the lock, and returns what it threw, if anything.
  template <class Action>
  static std::exception_ptr unlocked(Lock& lock, const Action& action) {
    std::exception_ptr error;
    lock.unlock();
    try {
      check_cancelled();
      action();
    } catch (...) {
      error = std::current_exception();
    }
    lock.lock();
    return error;
  }

 private:
  void work_until_finished();
  void communicate_until_finished(bool alone);
  bool exchange_messages(Lock& lock);

  Transport* transport_;
  std::mutex mutex_;
  std::condition_variable changed_;
  std::condition_variable posted_;
  std::vector<Message> outbox_;
  int idle_ = 0;  ///< threads that wait for work
};

}  // namespace hopfit
