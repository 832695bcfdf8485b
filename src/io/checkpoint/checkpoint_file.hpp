#pragma once

#include <chrono>
#include <cstdint>
#include <filesystem>
#include <map>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "hopfit/error.hpp"
#include "io/file/binary_file.hpp"
#include "parallel/checkpoint.hpp"

namespace hopfit {

/// Such as "--ridge and the data changed"; empty if nothing did.
std::string list_changes(RunIdentity before, RunIdentity now);

/// In the identity of the commands that write rows.
inline constexpr const char* kCommandKey = "the command";

/// A checkpoint is of the same command, but with other inputs or options, and no run is using it.
class ChangedRun : public InputError {
 public:
  using InputError::InputError;
};

/// An append-only file: a signature with the format's version, then checksummed records, of which the first
/// holds the identity. A record that is torn or damaged is dropped, with all that follow it.
class CheckpointFile final : public Checkpoint {
 public:
  /// A delay that only secure() ends.
  static constexpr std::chrono::seconds kUntilStopped = std::chrono::years{100};

  /// Goes on from the file if there is one, and throws InputError, naming the change, if it is another run's.
  /// Otherwise the file is made when there is something to save. Until `delay` has passed, or secure() is
  /// called, that waits in memory, so a short run makes no file.
  CheckpointFile(std::filesystem::path path, RunIdentity identity, std::chrono::seconds delay = {});

  const std::filesystem::path& path() const { return path_; }
  /// Whether the file was this run's, but from another version, whose batches are all done again.
  bool is_outdated() const { return is_outdated_; }

  std::string place() const override { return path_.string(); }
  void begin(const BatchJob& job) override;
  bool has(std::size_t batch) const override { return saved_.contains({job_, batch}); }
  Bytes load(std::size_t batch) const override;
  void save(std::size_t batch, std::span<const std::byte> result) override;
  std::optional<Bytes> load_snapshot(std::uint64_t id) const override;
  void save_snapshot(std::uint64_t id, std::span<const std::byte> state) override;
  void secure() override;

 private:
  struct Extent {
    std::uint64_t offset;
    std::uint64_t size;
  };
  struct WaitingRecord {
    std::uint64_t job, batch;
    Bytes body;
  };

  void read_records();
  void create();
  void store(std::uint64_t job, std::uint64_t batch, std::span<const std::byte> body);
  void append(std::uint64_t job, std::uint64_t batch, std::span<const std::byte> body);

  std::filesystem::path path_;
  RunIdentity identity_;
  std::chrono::steady_clock::time_point file_due_;
  std::vector<WaitingRecord> waiting_;
  std::size_t waiting_bytes_ = 0, most_waiting_bytes_;
  bool is_outdated_ = false;
  std::optional<BinaryFile> file_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, Extent> saved_;  ///< by job and batch
  std::uint64_t job_ = 0;  ///< a hash of the kinds and batches of this job and those before it
  std::mutex mutex_;
  std::uint64_t end_ = 0;
  std::chrono::steady_clock::time_point synced_ = std::chrono::steady_clock::now();
};

}  // namespace hopfit
