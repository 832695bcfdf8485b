#pragma once

#include <cstddef>
#include <span>
#include <string_view>

#include "model/parcel.hpp"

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

  /// Whether the batches read the data's file, and are so quick that handing them out is a fair part of them.
  /// A master with a few workers that see the file then does none itself.
  virtual bool is_for_readers() const { return false; }

  /// Whether a checkpoint keeps each result. A run must then make the same jobs, in order, on any ranks.
  virtual bool is_logged() const { return true; }
  /// What every batch needs, besides its request.
  virtual std::vector<const Parcel*> context() const { return {}; }

  /// Does the batch on the master. Called from many threads at once.
  virtual Bytes run(std::size_t batch) const = 0;
  /// What a worker needs for this batch alone. Called from many threads at once.
  virtual Bytes request(std::size_t batch) const = 0;
  /// Takes a result. Called once a batch, in batch order, from one thread at a time.
  virtual void accept(std::size_t batch, std::span<const std::byte> result) = 0;
};

/// Thrown on a worker that cannot read for itself what a request left out. The batch is then asked for
/// again, with Runner::workers_read false.
struct OutOfReach : RunError {
  OutOfReach() : RunError("a worker cannot read the data") {}
};

/// A job's context(), in the same order.
using ReceivedContext = std::span<ReceivedParcel* const>;
/// Turns a request into its result on a worker. Called from many threads at once.
using BatchHandler = Bytes (*)(ReceivedContext context, std::span<const std::byte> request);

/// Initialise a constant with this, beside the job, so that every program that can start it can serve it.
bool register_handler(std::string_view kind, BatchHandler handler) noexcept;
/// Throws RunError for an unknown kind.
BatchHandler find_handler(std::string_view kind);

}  // namespace hopfit
