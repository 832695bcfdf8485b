#include "model/peers.hpp"

#include <map>
#include <stdexcept>

#include "model/runner.hpp"

namespace hopfit {
namespace {

std::map<std::string_view, Follower>& followers_by_kind() {
  static std::map<std::string_view, Follower> followers;
  return followers;
}

class NoPeers final : public Peers {
 public:
  std::size_t rank() const override { return 0; }
  std::size_t size() const override { return 1; }
  void send(std::size_t /*to*/, Bytes /*message*/) override { throw std::logic_error("no rank to send to"); }
  void send_to_each(std::size_t /*first*/, std::size_t /*end*/, Bytes /*message*/) override {}
  void flush() override {}
  Bytes receive(std::size_t /*from*/) override { throw std::logic_error("no rank to receive from"); }
};

}  // namespace

void Peers::exchange(std::vector<Bytes>& mail, const std::function<bool(std::size_t)>& is_due) {
  for (std::size_t shift = 1; shift < size(); ++shift) {
    const std::size_t to = (rank() + shift) % size();
    if (!mail[to].empty()) send(to, std::exchange(mail[to], {}));
  }
  for (std::size_t from = 0; from < size(); ++from) {
    if (from != rank() && is_due(from)) mail[from] = receive(from);
  }
  flush();
}

bool register_follower(std::string_view kind, Follower follower) noexcept {
  return followers_by_kind().emplace(kind, follower).second;
}

Follower find_follower(std::string_view kind) {
  const auto found = followers_by_kind().find(kind);
  if (found != followers_by_kind().end()) return found->second;
  throw RunError("this program has no solver called '" + std::string(kind) + "'; run one build on all ranks");
}

void run_together(std::string_view kind, std::size_t most_ranks, const PeerWork& lead) {
  Runner* const runner = Runner::current();
  if (most_ranks > 1 && runner != nullptr && runner->is_free() && runner->has_workers())
    return runner->run_with_peers(kind, most_ranks, lead);
  NoPeers alone;
  lead(alone);
}

}  // namespace hopfit
