#include "parallel/relay.hpp"
#include "machine/memory.hpp"

namespace hopfit {
namespace {

constexpr int kFanOut = 4;
/// Each piece is passed on as it comes, so the levels of the tree work at the same time.
constexpr std::size_t kPieceBytes = std::size_t{1} << 20;

struct RelayNotice {
  std::size_t ranks, bytes;
};

void send_to_children(Transport& transport, int ranks, const std::shared_ptr<const Bytes>& piece) {
  const int first = kFanOut * transport.rank() + 1;
  for (int child = first; child < std::min(first + kFanOut, ranks); ++child)
    transport.send({child, Tag::kParcel, 0, {}, piece});
  finish_sending(transport);
}

void await_every_worker(Transport& transport, int ranks) {
  for (int rank = 1; rank < ranks; ++rank) await_message(transport);
}

}  // namespace

bool is_worth_relaying(std::size_t bytes, int ranks) {
  constexpr std::size_t kLeastBytesInAll = std::size_t{64} << 20;
  return ranks > 4 * kFanOut && bytes * ranks >= kLeastBytesInAll;
}

// The workers answer twice. The first answers show that none is still ending a job when a peer's message
// comes.
void relay_parcel(Transport& transport, int ranks, std::uint64_t id, std::span<const std::byte> bytes) {
  const RelayNotice notice{static_cast<std::size_t>(ranks), bytes.size()};
  for (int rank = 1; rank < ranks; ++rank) transport.send({rank, Tag::kRelay, id, to_bytes(notice)});
  await_every_worker(transport, ranks);
  for (std::size_t sent = 0; sent < bytes.size(); sent += kPieceBytes) {
    const auto piece = bytes.subspan(sent, std::min(kPieceBytes, bytes.size() - sent));
    send_to_children(transport, ranks, std::make_shared<Bytes>(piece.begin(), piece.end()));
  }
  await_every_worker(transport, ranks);
}

Bytes pass_parcel_on(Transport& transport, const Message& notice) {
  const auto [ranks, size] = from_bytes<RelayNotice>(notice.body);
  transport.send({0, Tag::kResult});
  Bytes bytes;
  bytes.reserve(size);
  ask_for_huge_pages(bytes.data(), size);
  while (bytes.size() < size) {
    const auto piece = std::make_shared<Bytes>(await_message(transport).body);
    send_to_children(transport, static_cast<int>(ranks), piece);
    bytes.insert(bytes.end(), piece->begin(), piece->end());
  }
  transport.send({0, Tag::kResult});
  return bytes;
}

}  // namespace hopfit
