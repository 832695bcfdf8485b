#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <string_view>
#include <vector>

namespace hopfit {

class BatchJob;
struct Crew;

/// How far one stage of a run has come. Work taken from a checkpoint counts in neither number.
struct Progress {
  std::string_view stage;
  double done = 0;
  double total = 0;
};

/// Called when a stage starts and after each batch, from any thread but never from two at once.
using ProgressCallback = std::function<void(const Progress&)>;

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
  /// The master's threads, which its OpenMP loops also use.
  int threads() const;
  /// Sets every rank's threads; 0 gives each rank its share of its host.
  void set_threads(int threads);
  void on_progress(ProgressCallback callback);

  /// The batches that each rank has done so far, and those that a checkpoint supplied.
  const std::vector<std::size_t>& batches_by_rank() const;
  std::size_t batches_resumed() const;

  // The rest is for the library's own drivers; its types are not installed.

  explicit Session(std::unique_ptr<Crew> crew);
  /// Does every batch, or throws the first error of any rank.
  void run(BatchJob& job);
  Crew& crew() { return *crew_; }

 private:
  std::unique_ptr<Crew> crew_;
};

/// Every rank calls this. Rank 0 runs `driver`, which may pass the session to fit() and the like; the others
/// do its batches until it ends. An error on any rank is thrown on rank 0 alone.
void lead(Session& session, const std::function<void()>& driver);

/// Asks a run that keeps a checkpoint to stop with Interrupted. Safe in a signal handler.
void request_stop() noexcept;

}  // namespace hopfit
