#pragma once

#include <functional>
#include <string_view>
#include <vector>

#include "model/bytes.hpp"

namespace hopfit {

/// Ranks that run side by side, for a solver whose shards trade more than the master could relay. The master
/// is rank 0. Messages between two ranks arrive in order, and only the thread that was given this may use it.
class Peers {
 public:
  virtual ~Peers() = default;

  virtual std::size_t rank() const = 0;
  virtual std::size_t size() const = 0;
  /// To ranks other than this one.
  virtual void send(std::size_t to, Bytes message) = 0;
  virtual void send_to_each(std::size_t first, std::size_t end, Bytes message) = 0;
  /// Waits until all that was sent has left, which a rank that is computing may hold up.
  virtual void flush() = 0;
  /// Flushes too. Throws if any rank has failed.
  virtual Bytes receive(std::size_t from) = 0;

  /// Sends mail[r] to rank r, and replaces it by what r sent. Empty mail stays unsent, so `is_due(r)` must
  /// say whether r has any for this rank.
  void exchange(std::vector<Bytes>& mail, const std::function<bool(std::size_t)>& is_due);
};

using PeerWork = std::function<void(Peers&)>;
/// What the workers do meanwhile.
using Follower = void (*)(Peers&);

/// Initialise a constant with this, as with register_handler().
bool register_follower(std::string_view kind, Follower follower) noexcept;
/// Throws RunError for an unknown kind.
Follower find_follower(std::string_view kind);

/// Runs `lead` here, and that kind's follower on the session's workers, up to `most_ranks` in all. If this
/// thread may start no job, `lead` runs alone. Throws the first error of any rank.
void run_together(std::string_view kind, std::size_t most_ranks, const PeerWork& lead);

}  // namespace hopfit
