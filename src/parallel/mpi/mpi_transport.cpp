#include "parallel/mpi/mpi_transport.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <list>

#include "hopfit/mpi.hpp"
#include "machine/cores.hpp"
#include "parallel/crew.hpp"

namespace hopfit {
namespace {

constexpr int kEnvelopeTag = 0;
constexpr int kPartTag = 1;

/// Goes ahead of each message, so that the receiver can make room for the parts.
struct Envelope {
  std::uint64_t tag = 0;
  std::uint64_t batch = 0;
  std::uint64_t size = 0;
};

/// A message on its way. MPI holds pointers into it, so it stays put in a list.
struct Transfer {
  Message message;
  Envelope envelope;
  std::vector<MPI_Request> requests{};

  bool complete() {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }
};

class MpiTransport final : public Transport {
 public:
  MpiTransport(MPI_Comm communicator, const MpiSettings& settings) : settings_(settings) {
    MPI_Comm_dup(communicator, &world_);
    MPI_Comm_set_errhandler(world_, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(world_, &rank_);
    int level = MPI_THREAD_SINGLE;
    MPI_Query_thread(&level);
    settings_.allow_threads &= level >= MPI_THREAD_FUNNELED;
  }
  MpiTransport(const MpiTransport&) = delete;
  MpiTransport& operator=(const MpiTransport&) = delete;
  ~MpiTransport() override {
    finish_sending(*this);
    MPI_Comm_free(&world_);
    if (settings_.owns_mpi) MPI_Finalize();
  }

  int rank() const override { return rank_; }
  bool allows_threads() const override { return settings_.allow_threads; }
  void sleep(std::chrono::microseconds time) override { usleep(static_cast<useconds_t>(time.count())); }

  void send(Message message) override {
    const std::span<const std::byte> body = message.shared_body ? *message.shared_body : message.body;
    const Envelope envelope{static_cast<std::uint64_t>(message.tag), message.batch, body.size()};
    Transfer& transfer = outgoing_.emplace_back(Transfer{std::move(message), envelope});
    MPI_Isend(&transfer.envelope, sizeof envelope, MPI_BYTE, transfer.message.peer, kEnvelopeTag, world_,
              &transfer.requests.emplace_back());
    start_parts(transfer, body, MPI_Isend);
  }

  std::optional<Message> receive() override {
    if (auto message = take_arrived()) return message;
    release_sent();
    // Open MPI looks before it polls the network, so a first miss proves nothing.
    for (int misses = 0; misses < 2;) misses += open_envelope() ? 0 : 1;
    return take_arrived();
  }

  bool transferring() override {
    release_sent();
    return !outgoing_.empty() || std::ranges::any_of(incoming_, [](Transfer& in) { return !in.complete(); });
  }

  [[noreturn]] void abort(const std::string& cause) override {
    fmt::print(stderr, "hopfit: error: on rank {}: {}\n", rank_, cause);
    MPI_Abort(world_, 1);
    std::abort();
  }

  /// Each rank's default number of threads, which only the master learns.
  std::vector<int> gather_shares() const {
    const int own = allows_threads() ? default_threads(share_of_host()) : 1;
    std::vector<int> shares(size_of(world_), own);
    MPI_Gather(&own, 1, MPI_INT, shares.data(), 1, MPI_INT, 0, world_);
    return shares;
  }

 private:
  static int size_of(MPI_Comm communicator) {
    int size = 0;
    MPI_Comm_size(communicator, &size);
    return size;
  }

  int share_of_host() const {
    MPI_Comm host = MPI_COMM_NULL;
    MPI_Comm_split_type(world_, MPI_COMM_TYPE_SHARED, 0, MPI_INFO_NULL, &host);
    const CoreSet own = allowed_cores();
    std::vector<CoreSet> all(size_of(host));
    MPI_Allgather(&own, sizeof own, MPI_BYTE, all.data(), sizeof own, MPI_BYTE, host);
    MPI_Comm_free(&host);
    return core_share(own, all);
  }

  /// `start` is MPI_Isend or MPI_Irecv.
  template <class Byte, class Start>
  void start_parts(Transfer& transfer, std::span<Byte> body, const Start& start) {
    for (std::size_t offset = 0; offset < body.size(); offset += settings_.part_bytes) {
      const auto size = static_cast<int>(std::min(settings_.part_bytes, body.size() - offset));
      start(body.data() + offset, size, MPI_BYTE, transfer.message.peer, kPartTag, world_,
            &transfer.requests.emplace_back());
    }
  }

  /// Stops at the first that is under way, which goes to the back: a poll must not cost more with more ranks.
  void release_sent() {
    while (!outgoing_.empty() && outgoing_.front().complete()) outgoing_.pop_front();
    if (!outgoing_.empty()) outgoing_.splice(outgoing_.end(), outgoing_, outgoing_.begin());
  }

  bool open_envelope() {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(MPI_ANY_SOURCE, kEnvelopeTag, world_, &found, &status);
    if (found == 0) return false;
    Envelope envelope;
    MPI_Recv(&envelope, sizeof envelope, MPI_BYTE, status.MPI_SOURCE, kEnvelopeTag, world_,
             MPI_STATUS_IGNORE);
    Message message{status.MPI_SOURCE, static_cast<Tag>(envelope.tag), envelope.batch, Bytes(envelope.size)};
    Transfer& transfer = incoming_.emplace_back(Transfer{std::move(message), envelope});
    start_parts(transfer, std::span(transfer.message.body), MPI_Irecv);
    return true;
  }

  /// The first complete message that has no earlier one from the same rank.
  std::optional<Message> take_arrived() {
    std::vector<int> held_up;
    for (auto transfer = incoming_.begin(); transfer != incoming_.end(); ++transfer) {
      if (std::ranges::find(held_up, transfer->message.peer) != held_up.end()) continue;
      if (transfer->complete()) {
        Message message = std::move(transfer->message);
        incoming_.erase(transfer);
        return message;
      }
      held_up.push_back(transfer->message.peer);
    }
    return {};
  }

  MpiSettings settings_;
  MPI_Comm world_ = MPI_COMM_NULL;
  int rank_ = 0;
  std::list<Transfer> outgoing_;
  std::list<Transfer> incoming_;
};

}  // namespace

Session make_session(MPI_Comm communicator, const MpiSettings& settings) {
  auto transport = std::make_unique<MpiTransport>(communicator, settings);
  std::vector<int> shares = transport->gather_shares();
  return make_session(std::move(transport), std::move(shares));
}

Session make_session(MPI_Comm communicator) { return make_session(communicator, MpiSettings{}); }

}  // namespace hopfit
