// Runs jobs of known results through a session on the caller's communicator, for batches_test.py.
// Arguments are NAME=NUMBER; see Plan. It prints the batches that each rank did.
#include <fmt/core.h>
#include <mpi.h>

#include <unistd.h>

#include <csignal>
#include <ctime>
#include <map>
#include <optional>
#include <string>

#include "io/checkpoint/checkpoint_file.hpp"
#include "parallel/crew.hpp"
#include "parallel/mpi/mpi_transport.hpp"

namespace hopfit {
namespace {

struct Plan {
  long jobs = 1;
  long batches = 1;
  long bytes = 16;         ///< in each request and result
  long milliseconds = 0;   ///< for each batch
  long bad_input_at = -1;  ///< a batch that throws
  long failure_at = -1;
  long stop_at = -1;  ///< a batch whose rank gets SIGUSR1
};

std::byte pattern_at(std::size_t batch, std::size_t index) { return std::byte((batch + index) % 251); }

/// The request is the plan, the batch and a pattern; the result is the pattern's complement.
Bytes complement(ReceivedContext /*context*/, std::span<const std::byte> request) {
  Plan plan;
  long batch = 0;
  Bytes payload;
  ByteReader reader(request);
  reader(plan, batch, payload);
  if (batch == plan.bad_input_at) throw InputError("this batch is bad");
  if (batch == plan.failure_at) throw std::bad_alloc();
  if (batch == plan.stop_at) std::raise(SIGUSR1);
  usleep(plan.milliseconds * 1000);
  for (std::byte& byte : payload) byte = ~byte;
  return payload;
}

const bool kIsRegistered = register_handler("complement", complement);

class ComplementJob final : public BatchJob {
 public:
  explicit ComplementJob(const Plan& plan) : plan_(plan) {}

  std::string_view kind() const override { return "complement"; }
  std::size_t batch_count() const override { return plan_.batches; }
  double cost(std::size_t /*batch*/) const override { return 1; }
  Bytes run(std::size_t batch) const override { return complement({}, request(batch)); }

  Bytes request(std::size_t batch) const override {
    Bytes payload(plan_.bytes);
    for (std::size_t i = 0; i < payload.size(); ++i) payload[i] = pattern_at(batch, i);
    return to_bytes(plan_, static_cast<long>(batch), payload);
  }

  void accept(std::size_t batch, std::span<const std::byte> result) override {
    bool right = batch == accepted_++ && std::ssize(result) == plan_.bytes;
    for (std::size_t i = 0; i < result.size(); ++i) right &= result[i] == ~pattern_at(batch, i);
    if (!right) throw RunError(fmt::format("batch {} is wrong or out of order", batch));
  }

  bool complete() const { return accepted_ == batch_count(); }

 private:
  Plan plan_;
  std::size_t accepted_ = 0;
};

class Arguments {
 public:
  explicit Arguments(std::span<char*> words) {
    for (const std::string word : words)
      values_[word.substr(0, word.find('='))] = std::stol(word.substr(word.find('=') + 1));
  }
  long get(const std::string& name, long otherwise) const {
    return values_.contains(name) ? values_.at(name) : otherwise;
  }

 private:
  std::map<std::string, long> values_;
};

void drive(const Arguments& given, Session& session) {
  const Plan plan{given.get("jobs", 1),         given.get("batches", 1),       given.get("bytes", 16),
                  given.get("milliseconds", 0), given.get("bad_input_at", -1), given.get("failure_at", -1),
                  given.get("stop_at", -1)};
  session.set_threads(static_cast<int>(given.get("threads", 1)));
  std::optional<CheckpointFile> checkpoint;
  if (given.get("checkpoint", 0) != 0)
    Crew::of(session).checkpoint = &checkpoint.emplace("checkpoint", RunIdentity());
  usleep(given.get("idle_milliseconds", 0) * 1000);
  for (long round = 0; round < plan.jobs; ++round) {
    ComplementJob job(plan);
    run_batches(job, session);
    if (!job.complete()) throw RunError("a job ended early");
  }
}

double cpu_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

int probe(const Arguments& given) {
  MpiSettings settings;
  settings.part_bytes = given.get("part_bytes", static_cast<long>(settings.part_bytes));
  Session session = make_session(MPI_COMM_WORLD, settings);
  const double cpu_before = cpu_seconds();
  int code = 0;
  try {
    lead(session, [&] { drive(given, session); });
  } catch (const std::exception& error) {
    fmt::print(stderr, "error: {}\n", error.what());
    code = dynamic_cast<const Interrupted*>(&error) ? 75 : dynamic_cast<const InputError*>(&error) ? 2 : 1;
  }
  fmt::print("cpu {}\n", cpu_seconds() - cpu_before);
  if (Crew::of(session).transport->rank() != 0) return code;
  for (const std::size_t count : Crew::of(session).batches_by_rank) fmt::print("batches {}\n", count);
  fmt::print("resumed {}\n", Crew::of(session).batches_resumed);
  return code;
}

}  // namespace
}  // namespace hopfit

int main(int argc, char** argv) {
  const hopfit::Arguments given({argv + 1, argv + argc});
  std::signal(SIGUSR1, [](int) { hopfit::request_stop(); });
  int level = 0;
  MPI_Init_thread(&argc, &argv, given.get("funneled", 1) != 0 ? MPI_THREAD_FUNNELED : MPI_THREAD_SINGLE,
                  &level);
  const int code = hopfit::probe(given);
  std::fflush(stdout);
  MPI_Finalize();
  return code;
}
