#pragma once

#include <functional>
#include <memory>
#include <string_view>

namespace hopfit {

/// How far one stage of a run has come. Work taken from a checkpoint counts in neither number.
struct Progress {
  std::string_view stage;
  double done = 0;
  double total = 0;
};

/// The threads and ranks that do the work. Results never depend on how many there are.
class Session {
 public:
  /// Threads of this process alone, without MPI; 0 means the cores allowed.
  explicit Session(int threads = 0);
  /// The ranks that mpirun or srun started, or threads alone without a launcher. Starts and ends MPI, so a
  /// program that uses MPI itself calls make_session() in hopfit/mpi.hpp instead.
  static Session from_launcher();
  Session(Session&&) noexcept;
  Session& operator=(Session&&) noexcept;
  ~Session();

  int ranks() const;
  /// The master's threads.
  int threads() const;
  /// Sets every rank's threads; 0 gives each rank its share of its host.
  void set_threads(int threads);
  /// Called when a stage starts and as it advances, from any thread but never from two at once.
  void on_progress(std::function<void(const Progress&)> callback);
  /// Makes the call under way throw Cancelled, within a second. The session can then be used again. Any
  /// thread or signal handler may call it. Between calls it does nothing.
  void cancel() noexcept;

 private:
  friend struct Crew;
  explicit Session(std::unique_ptr<struct Crew> crew);

  std::unique_ptr<Crew> crew_;
};

/// Every rank calls this. Rank 0 runs `driver`, which may pass the session to fit() and the like; the others
/// do its batches until it ends. An error on any rank is thrown on rank 0 alone.
void lead(Session& session, const std::function<void()>& driver);

/// For interpreters, which must be polled on their own thread. Runs `work` on a new thread, and meanwhile
/// calls `watch` on this one about every 50 ms with the latest progress, whose stage is empty before the
/// first. If `watch` throws, the work is cancelled and awaited, and that exception is passed on; otherwise
/// what `work` throws is. The work's threads end with it, so the process may fork afterwards. The session
/// must have one rank.
void run_watched(Session& session, const std::function<void()>& work,
                 const std::function<void(const Progress&)>& watch);

/// Asks a run that keeps a checkpoint to stop with Interrupted. Safe in a signal handler.
void request_stop() noexcept;

}  // namespace hopfit
