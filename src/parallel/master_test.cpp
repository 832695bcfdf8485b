#include <gmock/gmock.h>
#include <unistd.h>

#include <atomic>
#include <deque>
#include <mutex>
#include <numeric>
#include <thread>

#include "model/resumable.hpp"
#include "model/shards.hpp"
#include "parallel/checkpoint.hpp"
#include "parallel/crew.hpp"
#include "parallel/worker_loads.hpp"

namespace hopfit {
namespace {

/// Ranks as threads of this process, so that the sanitizers see the master and the workers.
struct Mailboxes {
  std::mutex mutex;
  std::map<int, std::deque<Message>> by_rank;
};

class LocalTransport final : public Transport {
 public:
  LocalTransport(Mailboxes& boxes, int rank, bool threaded)
      : boxes_(boxes), rank_(rank), threaded_(threaded) {}

  int rank() const override { return rank_; }
  bool allows_threads() const override { return threaded_; }
  bool transferring() override { return false; }
  void sleep(std::chrono::microseconds time) override { std::this_thread::sleep_for(time); }
  [[noreturn]] void abort(const std::string& /*cause*/) override { std::abort(); }

  void send(Message message) override {
    const std::lock_guard lock(boxes_.mutex);
    const int to = std::exchange(message.peer, rank_);
    if (message.shared_body) message.body = *message.shared_body;
    boxes_.by_rank[to].push_back(std::move(message));
  }

  std::optional<Message> receive() override {
    const std::lock_guard lock(boxes_.mutex);
    std::deque<Message>& box = boxes_.by_rank[rank_];
    if (box.empty()) return {};
    Message message = std::move(box.front());
    box.pop_front();
    return message;
  }

 private:
  Mailboxes& boxes_;
  int rank_;
  bool threaded_;
};

Bytes square(ReceivedContext /*context*/, std::span<const std::byte> request) {
  const auto number = from_bytes<std::size_t>(request);
  usleep(number * 7919 % 300);  // so that results come out of order
  return to_bytes(number * number);
}

const bool kSquareIsRegistered = register_handler("square", square);

struct SquaresJob : BatchJob {
  explicit SquaresJob(std::size_t batches) : count(batches) {}

  std::string_view kind() const override { return "square"; }
  std::size_t batch_count() const override { return count; }
  double cost(std::size_t batch) const override { return 0.1 * static_cast<double>(batch + 1); }
  Bytes run(std::size_t batch) const override { return square({}, request(batch)); }
  Bytes request(std::size_t batch) const override {
    on_start(batch);
    return to_bytes(batch);
  }
  void accept(std::size_t batch, std::span<const std::byte> result) override {
    EXPECT_EQ(batch, accepted++);
    EXPECT_EQ(from_bytes<std::size_t>(result), batch * batch);
    on_accept(batch);
  }

  std::size_t count;
  std::size_t accepted = 0;
  std::function<void(std::size_t)> on_start = [](std::size_t) {};
  std::function<void(std::size_t)> on_accept = [](std::size_t) {};
};

class CheckpointInMemory final : public Checkpoint {
 public:
  void start_again() {
    earlier_ = saved_;
    job_ = 0;
  }

  std::string place() const override { return "memory"; }
  void begin(const BatchJob& /*job*/) override { ++job_; }
  bool has(std::size_t batch) const override { return earlier_.contains({job_, batch}); }
  Bytes load(std::size_t batch) const override { return earlier_.at({job_, batch}); }
  void save(std::size_t batch, std::span<const std::byte> result) override {
    const std::lock_guard lock(mutex_);
    saved_[{job_, batch}].assign(result.begin(), result.end());
  }
  std::optional<Bytes> load_snapshot(std::uint64_t id) const override {
    return earlier_.contains({-1, id}) ? std::optional(earlier_.at({-1, id})) : std::nullopt;
  }
  void save_snapshot(std::uint64_t id, std::span<const std::byte> state) override {
    const std::lock_guard lock(mutex_);
    saved_[{-1, id}].assign(state.begin(), state.end());
  }
  void secure() override {}

 private:
  std::mutex mutex_;
  int job_ = 0;
  std::map<std::pair<int, std::size_t>, Bytes> saved_;
  std::map<std::pair<int, std::size_t>, Bytes> earlier_;
};

struct Layout {
  int ranks;
  int threads;  ///< 0 for one thread that also carries the messages
};

class OnAnyLayout : public ::testing::TestWithParam<Layout> {
 protected:
  static void drive(const std::function<void(Session&)>& driver) {
    const auto [ranks, threads] = GetParam();
    Mailboxes boxes;
    const std::vector<int> shares(ranks, threads);
    const auto be_rank = [&, threads = threads](int rank) {
      Session session =
          shares.size() == 1
              ? Session(threads)
              : make_session(std::make_unique<LocalTransport>(boxes, rank, threads > 0), shares);
      lead(session, [&] { driver(session); });
    };
    std::vector<std::jthread> workers;
    for (int rank = 1; rank < ranks; ++rank) workers.emplace_back(be_rank, rank);
    be_rank(0);
  }

  static std::size_t batches_done(const Session& session) {
    return std::reduce(Crew::of(session).batches_by_rank.begin(), Crew::of(session).batches_by_rank.end());
  }
};

struct LookUpTask {
  static constexpr std::string_view kKind = "look up";
  using Round = NoRound;
  using Request = std::size_t;
  using Result = std::size_t;

  std::size_t run(NoRound /*round*/, std::size_t shard) const { return table[table.size() - 1 - shard]; }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(table);
  }

  std::vector<std::size_t> table;
};

class OnManyRanks : public OnAnyLayout {};
INSTANTIATE_TEST_SUITE_P(Layouts, OnManyRanks, ::testing::Values(Layout{20, 0}));

TEST_P(OnManyRanks, ALargeContextIsRelayedToEveryWorker) {
  drive([](Session& /*session*/) {
    for (const std::size_t first : {0, 7}) {
      LookUpTask task{std::vector<std::size_t>(500'000)};
      std::iota(task.table.rbegin(), task.table.rend(), first);
      const Sharded sharded(task);
      for (int call = 0; call < 2; ++call)
        sharded.map_reduce({100}, {},
                           [&](std::size_t shard, std::size_t found) { EXPECT_EQ(found, first + shard); });
    }
  });
}

INSTANTIATE_TEST_SUITE_P(Layouts, OnAnyLayout,
                         ::testing::Values(Layout{1, 1}, Layout{1, 4}, Layout{2, 1}, Layout{4, 2},
                                           Layout{5, 0}));

TEST_P(OnAnyLayout, EveryBatchIsAcceptedOnceAndInOrder) {
  drive([](Session& session) {
    for (const std::size_t count : {0, 1, 3, 150}) {
      SquaresJob job(count);
      Progress last;
      session.on_progress([&](const Progress& progress) { last = progress; });
      run_batches(job, session);
      EXPECT_EQ(job.accepted, count);
      EXPECT_EQ(last.done, last.total);
      EXPECT_NEAR(last.total, 0.05 * count * (count + 1), 1e-9);
    }
    EXPECT_EQ(batches_done(session), 154);
  });
}

TEST_P(OnAnyLayout, TheSessionOutlivesAnError) {
  const auto fail = [](std::size_t batch) {
    if (batch == 20) throw InputError("twenty");
  };
  drive([&](Session& session) {
    for (const auto hook : {&SquaresJob::on_start, &SquaresJob::on_accept}) {
      SquaresJob job(100'000);
      job.*hook = fail;
      EXPECT_THROW(run_batches(job, session), InputError);
    }
    SquaresJob sound(30);
    run_batches(sound, session);
    EXPECT_EQ(sound.accepted, 30);
  });
}

TEST_P(OnAnyLayout, AStoppedRunGoesOnWithoutRepeatingABatch) {
  CheckpointInMemory checkpoint;
  std::size_t done = 0;
  for (const bool stop : {true, false}) {
    drive([&](Session& session) {
      checkpoint.start_again();
      Crew::of(session).checkpoint = &checkpoint;
      SquaresJob first(40);
      SquaresJob second(400);
      run_batches(first, session);
      if (stop) {
        second.on_start = [](std::size_t batch) { return batch == 10 ? request_stop() : void(); };
        EXPECT_THROW(run_batches(second, session), Interrupted);
      } else {
        run_batches(second, session);
        EXPECT_EQ(first.accepted + second.accepted, 440);
        EXPECT_EQ(Crew::of(session).batches_resumed, done);
      }
      done += batches_done(session);
    });
  }
  EXPECT_EQ(done, 440);
}

/// Terms of a series, whose sum depends on their order. It counts the copies that workers hold.
struct SeriesTask {
  static constexpr std::string_view kKind = "series";
  using Round = double;
  using Request = std::size_t;
  using Result = double;

  double run(double scale, std::size_t term) const {
    usleep(term * 7919 % 100);
    return scale / (*denominators)[term];
  }
  void transfer(ByteWriter& writer) const { writer(denominators); }
  void transfer(ByteReader& reader) {
    reader(denominators);
    ++unpacked;
    held = token;
  }

  Lent<std::vector<double>> denominators;
  std::shared_ptr<int> held{};
  inline static std::atomic<int> unpacked = 0;
  inline static const std::shared_ptr<int> token = std::make_shared<int>();
};

std::vector<double> one_to(std::size_t count) {
  std::vector<double> numbers(count);
  std::iota(numbers.begin(), numbers.end(), 1);
  return numbers;
}

double harmonic_sum(double scale, std::size_t count) {
  double sum = 0;
  for (const double denominator : one_to(count)) sum += scale / denominator;
  return sum;
}

TEST_P(OnAnyLayout, AContextIsSentOnceAndDroppedWithItsOwner) {
  drive([](Session& /*session*/) {
    const std::vector<double> denominators = one_to(100);
    const SeriesTask task{denominators};
    for (int owners = 0; owners < 2; ++owners) {
      SeriesTask::unpacked = 0;
      const Sharded sharded(task);
      for (const double scale : {1.0, 0.3, 7.0}) {
        double sum = 0;
        sharded.map_reduce({.count = 100}, scale, [&](std::size_t, double term) { sum += term; });
        EXPECT_EQ(sum, harmonic_sum(scale, 100));
      }
      EXPECT_EQ(SeriesTask::unpacked, GetParam().ranks - 1);
      EXPECT_EQ(SeriesTask::token.use_count(), GetParam().ranks);
    }
  });
}

/// Each shard tells which copy of the task ran it.
struct WhereTask {
  static constexpr std::string_view kKind = "where";
  using Round = NoRound;
  using Request = std::size_t;
  using Result = const void*;

  Result run(NoRound /*round*/, std::size_t shard) const {
    usleep(shard * 7919 % 100);
    return this;
  }
};

TEST_P(OnAnyLayout, AShardGoesBackToTheRankThatDidItBefore) {
  drive([](Session& /*session*/) {
    const WhereTask task;
    const Sharded sharded(task);
    std::vector<std::vector<const void*>> places(3);
    for (auto& round : places)
      sharded.map_reduce({.count = 100}, {}, [&](std::size_t, const void* place) { round.push_back(place); });
    EXPECT_THAT(places, ::testing::Each(places.front()));
  });
}

TEST_P(OnAnyLayout, AStoppedStepGoesOnFromItsSnapshot) {
  CheckpointInMemory checkpoint;
  const std::vector<double> denominators = one_to(100);
  const SeriesTask task{denominators};
  std::size_t reduced = 0;
  const auto sum_series = [&] {
    Resumable step("series", denominators);
    std::size_t next = 0;
    double sum = 0;
    step.restore(next, sum);
    Sharded(task).map_reduce({.count = 100, .first = next}, 1, [&](std::size_t shard, double term) {
      if (++reduced == 40) request_stop();
      step.offer(shard + 1, sum += term);
    });
    return sum;
  };
  drive([&](Session& session) {
    Crew::of(session).checkpoint = &checkpoint;
    EXPECT_THROW(sum_series(), Interrupted);
    checkpoint.start_again();
    double state = 0;
    EXPECT_FALSE(Resumable("series", one_to(99)).restore(state));
    EXPECT_EQ(sum_series(), harmonic_sum(1, 100));
    EXPECT_EQ(reduced, 100);
  });
}

Bytes square_if_shipped(ReceivedContext context, std::span<const std::byte> request) {
  if (request.empty()) throw OutOfReach();
  return square(context, request);
}
const bool kShippedIsRegistered = register_handler("shipped", square_if_shipped);

TEST_P(OnAnyLayout, WhatAWorkerCannotReachIsShipped) {
  struct LeanJob final : SquaresJob {
    using SquaresJob::SquaresJob;
    std::string_view kind() const override { return "shipped"; }
    Bytes run(std::size_t batch) const override { return square({}, to_bytes(batch)); }
    Bytes request(std::size_t batch) const override {
      return Runner::current()->workers_read ? Bytes() : to_bytes(batch);
    }
  };
  drive([](Session& session) {
    LeanJob job(100);
    run_batches(job, session);
    EXPECT_EQ(job.accepted, 100);
    EXPECT_EQ(Crew::of(session).workers_read, session.ranks() == 1);
  });
}

// Each rank tells each other both their numbers, in ten rounds, unless it is the one that is to fail.
void greet_peers(Peers& peers, std::size_t failing) {
  for (int round = 0; round < 10; ++round) {
    if (round == 5 && peers.rank() == failing) throw InputError("five");
    std::vector<Bytes> mail;
    for (std::size_t to = 0; to < peers.size(); ++to) mail.push_back(to_bytes(round, peers.rank(), to));
    peers.exchange(mail, [](std::size_t) { return true; });
    for (std::size_t from = 0; from < peers.size(); ++from)
      EXPECT_EQ(mail[from], to_bytes(round, from, peers.rank()));
  }
}

const bool kGreetIsRegistered = register_follower(
    "greet", [](Peers& peers) { greet_peers(peers, from_bytes<std::size_t>(peers.receive(0))); });

TEST_P(OnAnyLayout, PeersTradeMessagesAndOutliveTheErrorOfAny) {
  drive([](Session& session) {
    const ActiveSession active(session);
    const std::size_t ranks = std::min(4, session.ranks());
    const auto greet = [&](std::size_t failing) {
      run_together("greet", 4, [&](Peers& peers) {
        EXPECT_EQ(peers.size(), ranks);
        peers.send_to_each(1, ranks, to_bytes(failing));
        greet_peers(peers, failing);
      });
    };
    for (std::size_t failing = 0; failing < ranks; ++failing) EXPECT_THROW(greet(failing), InputError);
    greet(ranks);
    SquaresJob job(20);
    run_batches(job, session);
    EXPECT_EQ(job.accepted, 20);
  });
}

TEST(WorkerLoads, IdleWorkersTakeTurnsByTheirThreads) {
  WorkerLoads loads(std::vector{1, 1, 2, 1});
  loads.take_turns();
  std::vector<int> batches(4);
  for (int batch = 0; batch < 8; ++batch) {
    const int rank = loads.least_below(1).value();
    ++batches[rank];
    loads.add(rank, 1);
    loads.add(rank, -1);
  }
  EXPECT_THAT(batches, ::testing::ElementsAre(0, 2, 4, 2));
}

TEST(Master, ASlowBatchDoesNotLetLaterResultsPileUp) {
  struct BulkyJob final : SquaresJob {
    using SquaresJob::SquaresJob;
    Bytes run(std::size_t batch) const override {
      // The first batch lasts until the other thread has stopped starting new ones.
      for (std::size_t seen = 0; batch == 0 && (seen < 4 || seen != started); usleep(300'000)) seen = started;
      if (batch == 0) started_meanwhile = started;
      if (batch > 0) ++started;
      return Bytes(batch < 10 ? std::size_t{70} << 20 : 0);
    }
    void accept(std::size_t /*batch*/, std::span<const std::byte> /*result*/) override { ++accepted; }
    mutable std::atomic<std::size_t> started{0};
    mutable std::size_t started_meanwhile = 0;
  } job(20);
  run_batches(job, Session(2));
  EXPECT_EQ(job.started_meanwhile, 4);
  EXPECT_EQ(job.accepted, 20);
}

}  // namespace
}  // namespace hopfit
