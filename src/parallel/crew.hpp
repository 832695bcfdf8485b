#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <span>
#include <vector>

#include "hopfit/session.hpp"
#include "machine/control.hpp"
#include "model/runner.hpp"
#include "parallel/parcel_ledger.hpp"
#include "parallel/transport.hpp"

namespace hopfit {

class Checkpoint;

/// What a Session holds.
struct Crew final : Runner {
  static Crew& of(const Session& session) { return *session.crew_; }
  static Session into_session(std::unique_ptr<Crew> crew) { return Session(std::move(crew)); }

  bool is_free() const override { return !ThreadRole::current().in_team && !in_job; }
  bool has_workers() const override { return shares.size() > 1; }
  std::size_t working_threads() const override;
  void run(BatchJob& job) override;
  void run_with_peers(std::string_view kind, std::size_t most_ranks, const PeerWork& lead) override;
  bool has_checkpoint() const override { return checkpoint != nullptr; }
  std::uint64_t snapshot_id(std::span<const std::byte> key) const override;
  std::optional<Bytes> load_snapshot(std::uint64_t id) const override;
  void save_snapshot(std::uint64_t id, std::span<const std::byte> state) override;
  bool is_asked_to_stop() const override;
  [[noreturn]] void stop(std::string_view saved) override;

  std::unique_ptr<Transport> transport;  ///< null without other ranks
  std::vector<int> shares;               ///< each rank's default number of threads
  std::vector<int> threads;              ///< each rank's number of threads
  Control control;
  Checkpoint* checkpoint = nullptr;
  std::vector<std::size_t> batches_by_rank;  ///< of logged jobs, so far
  std::size_t batches_resumed = 0;           ///< supplied by a checkpoint
  ParcelLedger parcels;
  bool in_job = false;
  std::atomic<int> stops = 0;  ///< calls of stop()
};

/// One call on a session. While it lives, this thread and those that it shares work with obey the session's
/// number of threads and its cancel(), and report progress to it. Calls may nest.
class ActiveSession {
 public:
  explicit ActiveSession(const Session& session);
  ActiveSession(const ActiveSession&) = delete;
  ActiveSession& operator=(const ActiveSession&) = delete;
  ~ActiveSession() { control_.end_call(); }

 private:
  Control& control_;
  RoleScope scope_;
};

Session make_session(std::unique_ptr<Transport> transport, std::vector<int> shares);

/// Does every batch, or throws the first error of any rank.
void run_batches(BatchJob& job, const Session& session);

/// Whether request_stop() was called since the last clear_stop_request().
bool stop_requested();
void clear_stop_request();

}  // namespace hopfit
