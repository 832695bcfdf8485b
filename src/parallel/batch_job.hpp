#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "model/bytes.hpp"

namespace hopfit {

/// The master's view of work that falls into independent batches. The batches never depend on the number
/// of ranks or threads, and a batch's result is the same bytes wherever it runs.
class BatchJob {
 public:
  virtual ~BatchJob() = default;

  /// Names the BatchHandler that workers apply to request(), and labels the progress bar: "fit", "learn".
  virtual std::string_view kind() const = 0;
  virtual std::size_t batch_count() const = 0;
  /// The batch's share of the work, on any scale, for the progress bar.
  virtual double cost(std::size_t batch) const = 0;

  /// Whether all of it takes less time than starting threads would.
  virtual bool is_brief() const { return false; }

  /// Does the batch on the master. Called from many threads at once.
  virtual Bytes run(std::size_t batch) const = 0;
  /// All that a worker needs to do the batch. Called from many threads at once.
  virtual Bytes request(std::size_t batch) const = 0;
  /// Takes a result. Called once a batch, in batch order, from one thread at a time.
  virtual void accept(std::size_t batch, std::span<const std::byte> result) = 0;
};

/// Turns a request into its result on a worker. Called from many threads at once.
using BatchHandler = Bytes (*)(std::span<const std::byte> request);

struct NamedHandler {
  std::string_view kind;
  BatchHandler handler;
};

}  // namespace hopfit
