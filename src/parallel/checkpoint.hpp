#pragma once

#include <map>
#include <string>

#include <optional>
#include "model/batch_job.hpp"

namespace hopfit {

/// All that a run's results depend on, by name: {"the data", fingerprint}, {"--ridge", "0.5"}.
using RunIdentity = std::map<std::string, std::string>;
inline constexpr const char* kVersionKey = "the version of hopfit";

/// Keeps the batches that a run has finished, over all its jobs. A resumed run repeats the same jobs in the
/// same order, and takes these results instead of computing them.
class Checkpoint {
 public:
  virtual ~Checkpoint() = default;

  /// Where it is kept, for messages.
  virtual std::string place() const = 0;
  /// Turns to the run's next job.
  virtual void begin(const BatchJob& job) = 0;
  /// Whether an earlier run saved this batch of the current job.
  virtual bool has(std::size_t batch) const = 0;
  virtual Bytes load(std::size_t batch) const = 0;
  /// Safe to call from many threads. On return the result survives the death of this process.
  virtual void save(std::size_t batch, std::span<const std::byte> result) = 0;
  /// The state of a Resumable step, as an earlier run last saved it. Any thread may call these two.
  virtual std::optional<Bytes> load_snapshot(std::uint64_t id) const = 0;
  virtual void save_snapshot(std::uint64_t id, std::span<const std::byte> state) = 0;
  /// Makes sure that all that was saved survives the death of the host.
  virtual void secure() = 0;
};

}  // namespace hopfit
