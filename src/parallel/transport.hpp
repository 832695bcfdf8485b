#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>

#include <algorithm>
#include <memory>
#include "model/bytes.hpp"

namespace hopfit {

/// A worker that takes part in a job gets kBegin, the parcels that it lacks, requests, perhaps kCancel, and
/// kEnd. It answers each request with exactly one of the tags from kResult on, so the master knows when
/// nothing is left in flight.
enum class Tag : std::uint8_t {
  kBegin,
  kParcel,
  kRequest,
  kCancel,
  kEnd,
  kDismiss,
  kRelay,  ///< between jobs; see relay.hpp
  kJoin,   ///< see linked_ranks.hpp
  kResult,
  kFailure,
  kDropped,
  kOutOfReach
};

struct Message {
  int peer = 0;  ///< the rank that it goes to, or came from
  Tag tag = Tag::kBegin;
  std::uint64_t batch = 0;  ///< or the parcel's id
  Bytes body{};
  std::shared_ptr<const Bytes> shared_body{};  ///< instead, for one that goes to many; arrives as `body`
};

/// The body of kBegin.
struct JobNotice {
  std::string kind;
  int threads = 1;
  bool stoppable = false;                ///< whether request_stop() applies
  int stops = 0;                         ///< requests to stop that the master has acted on
  std::vector<std::uint64_t> context{};  ///< the job's parcels
  std::vector<std::uint64_t> living{};   ///< all the parcels to keep, ascending

  template <class Archive>
  void transfer(Archive& archive) {
    archive(kind, threads, stoppable, stops, context, living);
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

/// Sleeps between polls, since a blocking MPI call would burn a core. Each adds a tenth to the wait so far.
class Backoff {
 public:
  void reset() { waited_ = {}; }
  std::chrono::microseconds next(bool transferring) {
    const auto time = std::clamp(waited_ / 10, kShortest, transferring ? kLongestInTransfer : kLongest);
    waited_ += time;
    return time;
  }
  /// While every thread has work, a poll only interrupts one of them.
  static std::chrono::microseconds while_busy(bool transferring) {
    return transferring ? kLongest / 2 : kLongest;
  }

 private:
  static constexpr std::chrono::microseconds kShortest{40};
  static constexpr std::chrono::microseconds kLongestInTransfer{200};
  static constexpr std::chrono::microseconds kLongest{2000};

  std::chrono::microseconds waited_{};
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
