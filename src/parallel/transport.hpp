#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include "model/bytes.hpp"

namespace hopfit {

/// For each job the master sends kBegin, requests, perhaps kCancel, and kEnd. A worker answers each request
/// with exactly one of kResult, kFailure and kDropped, so the master knows when nothing is left in flight.
enum class Tag : std::uint8_t { kBegin, kRequest, kCancel, kEnd, kDismiss, kResult, kFailure, kDropped };

struct Message {
  int peer = 0;  ///< the rank that it goes to, or came from
  Tag tag = Tag::kBegin;
  std::uint64_t batch = 0;
  Bytes body{};
};

/// The body of kBegin.
struct JobNotice {
  std::string kind;
  int threads = 1;
  bool stoppable = false;  ///< whether request_stop() applies

  template <class Archive>
  void transfer(Archive& archive) {
    archive(kind, threads, stoppable);
  }
};

/// Carries messages of any size, in order between each pair of ranks. One thread makes all the calls.
class Transport {
 public:
  virtual ~Transport() = default;

  virtual int rank() const = 0;
  /// Whether other threads may compute meanwhile.
  virtual bool allows_threads() const = 0;

  /// Starts to send, and returns.
  virtual void send(Message message) = 0;
  /// Moves transfers along, and returns a message if a whole one has arrived.
  virtual std::optional<Message> receive() = 0;
  /// Whether a message is part of the way in or out.
  virtual bool transferring() = 0;
  virtual void sleep(std::chrono::microseconds time) = 0;
  /// Ends every rank, for a fault after which messages cannot be trusted to arrive.
  [[noreturn]] virtual void abort(const std::string& cause) = 0;
};

/// Sleeps between polls, which grow while nothing happens: a blocking MPI call would burn a core.
class Backoff {
 public:
  void reset() { time_ = kShortest; }
  std::chrono::microseconds next(bool transferring) {
    time_ = std::min(time_ * 2, transferring ? kLongestInTransfer : kLongest);
    return time_;
  }
  /// While every thread has work, a poll only interrupts one of them.
  static std::chrono::microseconds while_busy(bool transferring) {
    return transferring ? kLongest / 2 : kLongest;
  }

 private:
  static constexpr std::chrono::microseconds kShortest{40};
  static constexpr std::chrono::microseconds kLongestInTransfer{200};
  static constexpr std::chrono::microseconds kLongest{2000};

  std::chrono::microseconds time_ = kShortest;
};

/// Waits until all that was sent has left.
inline void finish_sending(Transport& transport) {
  for (Backoff backoff; transport.transferring();) transport.sleep(backoff.next(true));
}

inline Message await_message(Transport& transport) {
  for (Backoff backoff;; transport.sleep(backoff.next(transport.transferring()))) {
    if (auto message = transport.receive()) return std::move(*message);
  }
}

}  // namespace hopfit
