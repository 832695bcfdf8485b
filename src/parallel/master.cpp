#include "parallel/master.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <map>

#include <optional>
#include "parallel/checkpoint.hpp"
#include "parallel/failure.hpp"
#include "parallel/relay.hpp"
#include "parallel/team.hpp"
#include "parallel/worker_loads.hpp"

namespace hopfit {
namespace {

/// No batch is started while results that wait for an earlier one take more memory than this.
constexpr std::size_t kMaxWaitingBytes = std::size_t{256} << 20;
/// No request is prepared ahead while those not yet sent take more memory than this.
constexpr std::size_t kMaxPreparedBytes = std::size_t{128} << 20;
/// The master does no batch of its own while it has kept workers waiting for more batches than this.
constexpr double kMaxDebt = 2;
/// See BatchJob::is_for_readers().
constexpr std::size_t kEnoughReaders = 3;

std::size_t take_first(std::deque<std::size_t>& batches) {
  const std::size_t first = batches.front();
  batches.pop_front();
  return first;
}

class Master final : public Team {
 public:
  Master(BatchJob& job, Crew& crew)
      : Team(crew.transport.get()),
        job_(job),
        crew_(crew),
        checkpoint_(job.is_logged() ? crew.checkpoint : nullptr),
        count_(job.batch_count()),
        only_hands_out_(master_only_hands_out(crew)),
        is_for_readers_(crew.threads.size() > kEnoughReaders && job.is_for_readers()),
        loads_(crew.threads),
        has_begun_(crew.threads.size()),
        homes_(count_) {}

  void run() {
    list_batches_to_do();
    stage_.emplace(job_.kind(), total_cost_);
    const bool with_workers = crew_.transport != nullptr;
    if (with_workers) write_notice();
    if (may_recur()) recall_homes();
    const std::size_t useful_threads = job_.is_brief() ? 1 : count_;
    run_threads(with_workers ? own_threads()
                             : static_cast<int>(std::min<std::size_t>(own_threads(), useful_threads)));
    if (with_workers) conclude();
    if (error_) std::rethrow_exception(error_);
    if (may_recur()) crew_.parcels.homes(notice_.context.front()) = std::move(homes_);
    if (accepted_ < count_) crew_.stop(fmt::format("{} of {} batches", count_ - unfinished_, count_));
  }

 private:
  int own_threads() const { return crew_.threads.front(); }
  bool leaves_batches() const { return only_hands_out_ || (is_for_readers_ && crew_.workers_read); }
  bool is_saved(std::size_t batch) const { return checkpoint_ != nullptr && checkpoint_->has(batch); }

  void list_batches_to_do() {
    if (checkpoint_ != nullptr) checkpoint_->begin(job_);
    for (std::size_t batch = 0; batch < count_; ++batch) {
      if (is_saved(batch)) continue;
      to_do_.push_back(batch);
      total_cost_ += job_.cost(batch);
    }
    unfinished_ = to_do_.size();
    crew_.batches_resumed += count_ - unfinished_;
  }

  void write_notice() {
    notice_ = {.kind = std::string(job_.kind()), .stoppable = checkpoint_ != nullptr, .stops = crew_.stops};
    const std::vector<const Parcel*> context = job_.context();
    for (const Parcel* parcel : context) notice_.context.push_back(parcel->id());
    notice_.living = crew_.parcels.update(context, crew_.threads.size());
    if (unfinished_ >= crew_.threads.size())
      std::ranges::for_each(notice_.context, [&](auto id) { relay_if_large(id); });
  }

  void relay_if_large(std::uint64_t id) {
    const auto ranks = static_cast<int>(crew_.threads.size());
    const std::shared_ptr<const Bytes> bytes = crew_.parcels.unsent(id);
    if (!bytes || !is_worth_relaying(bytes->size(), ranks)) return;
    try {
      relay_parcel(*crew_.transport, ranks, id, *bytes);
    } catch (...) {
      crew_.transport->abort(Failure::from(std::current_exception()).message);
    }
    for (int rank = 1; rank < ranks; ++rank) crew_.parcels.take_for(id, rank);
  }

  bool may_recur() const { return !job_.is_logged() && !notice_.context.empty(); }

  /// In a solver's later iterations each shard goes where it went before, and finds its tables there.
  void recall_homes() {
    const std::vector<int>& earlier = crew_.parcels.homes(notice_.context.front());
    has_homes_ = earlier.size() == count_;
    if (!has_homes_) return loads_.take_turns();  // or shards that are quick at first would share a home
    homes_ = earlier;
    to_do_.clear();
    for (std::size_t batch = 0; batch < count_; ++batch)
      (homes_[batch] == 0 ? own_ : to_do_).push_back(batch);
  }

  /// A worker hears of a job only when there is a batch for it.
  void enlist(int rank) {
    has_begun_[rank] = true;
    notice_.threads = crew_.threads[rank];
    post({rank, Tag::kBegin, 0, to_bytes(notice_)});
    for (const std::uint64_t id : notice_.context) {
      if (auto bytes = crew_.parcels.take_for(id, rank)) post({rank, Tag::kParcel, id, {}, std::move(bytes)});
    }
  }

  void conclude() {
    for (int rank = 1; rank < std::ssize(has_begun_); ++rank) {
      if (has_begun_[rank]) crew_.transport->send({rank, Tag::kEnd});
    }
    finish_sending(*crew_.transport);
  }

  bool finished() override { return halted_ ? busy_ == 0 && loads_.total_held() == 0 : accepted_ == count_; }

  bool work(Lock& lock) override {
    if (halted_) return false;
    if (checkpoint_ != nullptr && unfinished_ > 0 && stop_requested()) {
      halt(nullptr);
      return true;
    }
    ++busy_;
    const bool worked = prepare_request(lock) || accept_next(lock) || do_own_batch(lock);
    --busy_;
    return worked;
  }

  bool may_start_batch() const {
    return !to_do_.empty() && (waiting_bytes_ <= kMaxWaitingBytes || to_do_.front() == accepted_);
  }
  std::size_t unassigned() const { return to_do_.size() + preparing_ + prepared_.size(); }

  /// Each worker thread is to have a batch under way, one queued, and one prepared here, which keeps it
  /// supplied while the master is inside a batch of its own. The last batches are not queued behind others.
  bool wants_request() const {
    const std::size_t supply = loads_.total_held() + preparing_ + prepared_.size();
    if (has_homes_ || supply < loads_.total_threads()) return true;
    if (prepared_.empty() && preparing_ == 0 && loads_.least_below(1)) return true;
    return supply < 3 * loads_.total_threads() && prepared_bytes_ <= kMaxPreparedBytes &&
           std::ssize(to_do_) > own_threads();
  }

  bool prepare_request(Lock& lock) {
    if (!may_start_batch() || !wants_request()) return false;
    const std::size_t batch = take_first(to_do_);
    Bytes request;
    ++preparing_;
    const bool made = attempt(lock, [&] { request = job_.request(batch); });
    --preparing_;
    if (!made) return true;
    prepared_bytes_ += request.size();
    prepared_.emplace(batch, std::move(request));
    send_prepared();
    return true;
  }

  std::pair<std::size_t, Bytes> take_prepared() {
    auto node = prepared_.extract(prepared_.begin());
    prepared_bytes_ -= node.mapped().size();
    return {node.key(), std::move(node.mapped())};
  }

  void send_prepared() {
    while (!halted_ && !prepared_.empty()) {
      const std::size_t last = leaves_batches() ? loads_.total_threads() : own_threads();
      const auto rank =
          has_homes_ ? homes_[prepared_.begin()->first] : loads_.least_below(unassigned() > last ? 2 : 1);
      if (!rank) return;
      auto [batch, request] = take_prepared();
      if (!has_begun_[*rank]) enlist(*rank);
      loads_.add(*rank, 1);
      post({*rank, Tag::kRequest, batch, std::move(request)});
    }
  }

  std::optional<std::size_t> take_own_batch() {
    if (has_homes_) return own_.empty() ? std::nullopt : std::optional(take_first(own_));
    if (leaves_batches() || (debt_ > kMaxDebt && loads_.total_held() > 0)) return {};
    if (may_start_batch()) return take_first(to_do_);
    if (to_do_.empty() && !prepared_.empty()) return take_prepared().first;
    return {};
  }

  bool do_own_batch(Lock& lock) {
    const std::optional<std::size_t> taken = take_own_batch();
    if (!taken) return false;
    const std::size_t batch = *taken;
    Bytes result;
    if (attempt(lock, [&] { result = job_.run(batch); })) keep(0, batch, std::move(result), lock);
    debt_ = std::max(0.0, debt_ - 1);
    return true;
  }

  void handle(Message reply, Lock& lock) override {
    ++busy_;
    loads_.add(reply.peer, -1);
    if (reply.tag == Tag::kResult) {
      const bool waits = loads_.load(reply.peer) < 1 && unassigned() > loads_.total_threads();
      debt_ = std::max(0.0, debt_ + (waits ? 1 : -1 / static_cast<double>(loads_.total_threads())));
      send_prepared();
      keep(reply.peer, reply.batch, std::move(reply.body), lock);
    } else if (reply.tag == Tag::kOutOfReach) {
      crew_.workers_read = false;
      to_do_.insert(std::ranges::lower_bound(to_do_, reply.batch), reply.batch);
    } else {
      halt(reply.tag == Tag::kFailure ? from_bytes<Failure>(reply.body).to_exception(reply.peer) : nullptr);
    }
    --busy_;
  }

  void keep(int rank, std::size_t batch, Bytes result, Lock& lock) {
    if (checkpoint_ != nullptr && !attempt(lock, [&] { checkpoint_->save(batch, result); })) return;
    if (job_.is_logged()) ++crew_.batches_by_rank[rank];
    homes_[batch] = rank;
    --unfinished_;
    waiting_bytes_ += result.size();
    waiting_.emplace(batch, std::move(result));
    try {
      stage_->advance(unfinished_ == 0 ? total_cost_ : job_.cost(batch));
    } catch (...) {
      halt(std::current_exception());
    }
  }

  bool accept_next(Lock& lock) {
    const std::size_t batch = accepted_;
    if (accepting_ || !(waiting_.contains(batch) || is_saved(batch))) return false;
    const auto fresh = waiting_.extract(batch);
    accepting_ = true;
    const bool taken = attempt(lock, [&] {
      if (fresh) return job_.accept(batch, fresh.mapped());
      job_.accept(batch, checkpoint_->load(batch));
    });
    accepting_ = false;
    if (fresh) waiting_bytes_ -= fresh.mapped().size();
    if (taken) ++accepted_;
    return true;
  }

  /// Runs `action` without the lock. If it throws, halts the job and returns false.
  template <class Action>
  bool attempt(Lock& lock, const Action& action) {
    const std::exception_ptr error = unlocked(lock, action);
    if (error) halt(error);
    return !error;
  }

  /// Starts nothing more. Without an error, this is a stop on request.
  void halt(const std::exception_ptr& error) {
    if (!error_) error_ = error;
    if (std::exchange(halted_, true)) return;
    for (int rank = 1; rank < std::ssize(has_begun_); ++rank) {
      if (has_begun_[rank]) post({rank, Tag::kCancel});
    }
  }

  BatchJob& job_;
  Crew& crew_;
  Checkpoint* const checkpoint_;  ///< null unless the results are saved
  const std::size_t count_;
  const bool only_hands_out_;
  const bool is_for_readers_;

  // A batch moves down this list.
  std::deque<std::size_t> to_do_;
  std::size_t preparing_ = 0;
  std::map<std::size_t, Bytes> prepared_;
  WorkerLoads loads_;
  std::map<std::size_t, Bytes> waiting_;
  std::size_t accepted_ = 0;

  JobNotice notice_;
  std::vector<bool> has_begun_;  ///< by rank
  std::vector<int> homes_;       ///< by batch: the rank that does it
  bool has_homes_ = false;       ///< whether those are fixed beforehand
  std::deque<std::size_t> own_;  ///< if so, the master's batches, which are not in to_do_
  std::size_t prepared_bytes_ = 0;
  std::size_t waiting_bytes_ = 0;
  std::size_t unfinished_ = 0;
  double debt_ = 0;  ///< rises when a worker runs dry, and falls as batches finish without that
  int busy_ = 0;     ///< threads that may have released the lock in the middle of a step
  bool accepting_ = false;
  bool halted_ = false;
  std::exception_ptr error_;
  double total_cost_ = 0;
  std::optional<Stage> stage_;
};

}  // namespace

// A master of one thread answers nobody during a batch of its own, which costs many workers more than it
// gains.
bool master_only_hands_out(const Crew& crew) {
  constexpr std::size_t kTooManyToLeave = 12;
  return crew.threads.size() > kTooManyToLeave && !crew.transport->allows_threads();
}

void run_as_master(BatchJob& job, Crew& crew) { Master(job, crew).run(); }

}  // namespace hopfit
