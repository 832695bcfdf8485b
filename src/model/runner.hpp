#pragma once

#include <optional>

#include "machine/control.hpp"
#include "model/batch_job.hpp"
#include "model/peers.hpp"

namespace hopfit {

/// A session's ranks and checkpoint, as Sharded and Resumable see them from below.
class Runner {
 public:
  virtual ~Runner() = default;

  /// This thread's; null outside a session.
  static Runner* current() {
    const Control* const control = ThreadRole::current().control;
    return control != nullptr ? control->runner : nullptr;
  }

  /// Whether this thread may start a job: it leads the session, and is in no loop or batch.
  virtual bool is_free() const = 0;
  virtual bool has_workers() const = 0;
  /// The threads, on all ranks, that take a job's batches.
  virtual std::size_t working_threads() const { return 1; }
  /// Does every batch, or throws the first error of any rank.
  virtual void run(BatchJob& job) = 0;
  /// See run_together(). It needs workers.
  virtual void run_with_peers(std::string_view kind, std::size_t most_ranks, const PeerWork& lead) = 0;

  // Any thread may call these; all but the first need a checkpoint.
  virtual bool has_checkpoint() const = 0;
  virtual std::uint64_t snapshot_id(std::span<const std::byte> key) const = 0;
  /// The last that an earlier run saved.
  virtual std::optional<Bytes> load_snapshot(std::uint64_t id) const = 0;
  virtual void save_snapshot(std::uint64_t id, std::span<const std::byte> state) = 0;
  virtual bool is_asked_to_stop() const = 0;
  /// Throws Interrupted. `saved` says what the checkpoint holds.
  [[noreturn]] virtual void stop(std::string_view saved) = 0;

  /// Whether workers read the data's file for themselves. --ship can forbid it, and it ends when one cannot.
  std::atomic<bool> workers_read = true;
};

}  // namespace hopfit
