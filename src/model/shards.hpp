#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "model/runner.hpp"

namespace hopfit {

/// The shards of one map_reduce(). Their number never depends on the ranks or threads.
struct Shards {
  std::size_t count = 0;
  double seconds = 1;           ///< roughly, for all on one core; decides only where they run
  std::size_t first = 0;        ///< those before it are skipped
  bool is_logged = false;       ///< see BatchJob
  bool may_travel = true;       ///< false if sending a shard takes longer than doing it
  bool is_for_readers = false;  ///< see BatchJob
};

struct NoRound {};

/// Whether this thread's session has a checkpoint for logged shards.
bool keeps_checkpoint();

/// The session's Runner, if the shards should go to it. Otherwise they stay on this rank's threads.
Runner* runner_for(const Shards& shards);

/// Calls `map` for each shard on this rank's threads, and then `reduce`, in order and one at a time.
void map_reduce_here(std::string_view stage, const Shards& shards,
                     const std::function<void(std::size_t)>& map,
                     const std::function<void(std::size_t)>& reduce);

/// Runs a task's shards on all threads and ranks, with the same bytes on any number of them.
///
/// The task is the context, which each worker gets once. It and its three types must suit to_bytes().
///
///     struct Task {
///       static constexpr std::string_view kKind = "score";  // no other job's
///       using Round = ...;    // what the shards of one call have in common
///       using Request = ...;  // one shard's own input
///       using Result = ...;
///       Result run(const Round&, const Request&) const;  // from many threads at once
///     };
template <class Task>
class Sharded {
 public:
  using Round = typename Task::Round;
  using Request = typename Task::Request;
  using Result = typename Task::Result;
  using MakeRequest = std::function<Request(std::size_t)>;
  using Reduce = std::function<void(std::size_t, Result&&)>;

  /// Keeps a reference.
  explicit Sharded(const Task& task) : task_(task), parcel_(task) { static_cast<void>(kIsRegistered); }

  /// `request` is called from many threads at once, and `reduce` in shard order, from one at a time.
  void map_reduce(const Shards& shards, const Round& round, const MakeRequest& request,
                  const Reduce& reduce) const {
    if (Runner* const runner = runner_for(shards)) {
      Job job(*this, shards, round, request, reduce);
      return runner->run(job);
    }
    std::vector<std::optional<Result>> results(shards.count);
    map_reduce_here(
        Task::kKind, shards,
        [&](std::size_t shard) { results[shard].emplace(task_.run(round, request(shard))); },
        [&](std::size_t shard) {
          reduce(shard, std::move(results[shard].value()));
          results[shard].reset();
        });
  }
  /// For a task whose request is the shard's number.
  void map_reduce(const Shards& shards, const Round& round, const Reduce& reduce) const {
    map_reduce(
        shards, round, [](std::size_t shard) { return static_cast<Request>(shard); }, reduce);
  }

 private:
  class Job final : public BatchJob {
   public:
    Job(const Sharded& owner, const Shards& shards, const Round& round, const MakeRequest& request,
        const Reduce& reduce)
        : owner_(owner), shards_(shards), round_(round), parcel_(round), request_(request), reduce_(reduce) {}

    std::string_view kind() const override { return Task::kKind; }
    std::size_t batch_count() const override { return shards_.count - shards_.first; }
    double cost(std::size_t /*batch*/) const override { return 1; }
    bool is_logged() const override { return shards_.is_logged; }
    bool is_for_readers() const override { return shards_.is_for_readers; }
    std::vector<const Parcel*> context() const override { return {&owner_.parcel_, &parcel_}; }
    Bytes run(std::size_t batch) const override {
      return to_bytes(owner_.task_.run(round_, request_(shards_.first + batch)));
    }
    Bytes request(std::size_t batch) const override { return to_bytes(request_(shards_.first + batch)); }
    void accept(std::size_t batch, std::span<const std::byte> result) override {
      reduce_(shards_.first + batch, from_bytes<Result>(result));
    }

   private:
    const Sharded& owner_;
    Shards shards_;
    const Round& round_;
    Parcel parcel_;
    const MakeRequest& request_;
    const Reduce& reduce_;
  };

  static Bytes serve(ReceivedContext context, std::span<const std::byte> request) {
    return to_bytes(context[0]->as<Task>().run(context[1]->as<Round>(), from_bytes<Request>(request)));
  }
  inline static const bool kIsRegistered = register_handler(Task::kKind, serve);

  const Task& task_;
  Parcel parcel_;
};

}  // namespace hopfit
