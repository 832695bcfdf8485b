#include "parallel/relay.hpp"

namespace hopfit {
namespace {

constexpr int kFanOut = 8;

void send_to_children(Transport& transport, int ranks, std::uint64_t id,
                      const std::shared_ptr<const Bytes>& bytes) {
  const int first = kFanOut * transport.rank() + 1;
  for (int child = first; child < std::min(first + kFanOut, ranks); ++child)
    transport.send({child, Tag::kParcel, id, {}, bytes});
  finish_sending(transport);
}

void await_every_worker(Transport& transport, int ranks) {
  for (int rank = 1; rank < ranks; ++rank) await_message(transport);
}

}  // namespace

bool is_worth_relaying(std::size_t bytes, int ranks) {
  constexpr std::size_t kLeastBytesInAll = std::size_t{64} << 20;
  return ranks > 2 * kFanOut && bytes * ranks >= kLeastBytesInAll;
}

// The workers answer twice. The first answers show that none is still ending a job when a peer's message
// comes.
void relay_parcel(Transport& transport, int ranks, std::uint64_t id,
                  const std::shared_ptr<const Bytes>& bytes) {
  for (int rank = 1; rank < ranks; ++rank) transport.send({rank, Tag::kRelay, id, to_bytes(ranks)});
  await_every_worker(transport, ranks);
  send_to_children(transport, ranks, id, bytes);
  await_every_worker(transport, ranks);
}

Bytes pass_parcel_on(Transport& transport, const Message& notice) {
  transport.send({0, Tag::kResult});
  const auto bytes = std::make_shared<Bytes>(await_message(transport).body);
  send_to_children(transport, from_bytes<int>(notice.body), notice.batch, bytes);
  transport.send({0, Tag::kResult});
  return std::move(*bytes);
}

}  // namespace hopfit
