#pragma once

#include <algorithm>
#include <map>
#include <stdexcept>
#include <vector>

#include "model/runner.hpp"

namespace hopfit::testing {

/// A checkpoint in memory, and a user who keeps stopping the run.
class Interruptions final : public Runner {
 public:
  /// Stops `work` at its `patience`th offer of a snapshot, then at twice that, and so on, until it ends.
  template <class Work>
  auto outlast(int patience, const Work& work) {
    Control control;
    control.runner = this;
    const RoleScope scope({&control});
    for (;; ++stops) {
      offers_left_ = patience * (stops + 1);
      try {
        return work();
      } catch (const Interrupted&) {  // and so resumed
      }
    }
  }

  int stops = 0;
  mutable int resumed_steps = 0;

 private:
  bool is_free() const override { return false; }
  bool has_workers() const override { return false; }
  void run(BatchJob& /*job*/) override { throw std::logic_error("there are no ranks"); }
  void run_with_peers(std::string_view /*kind*/, std::size_t /*most_ranks*/,
                      const PeerWork& /*lead*/) override {
    throw std::logic_error("there are no ranks");
  }
  bool has_checkpoint() const override { return true; }
  std::uint64_t snapshot_id(std::span<const std::byte> key) const override {
    return ids_.try_emplace(Bytes(key.begin(), key.end()), ids_.size()).first->second;
  }
  std::optional<Bytes> load_snapshot(std::uint64_t id) const override {
    if (!snapshots_.contains(id)) return std::nullopt;
    ++resumed_steps;
    return snapshots_.at(id);
  }
  void save_snapshot(std::uint64_t id, std::span<const std::byte> state) override {
    snapshots_[id].assign(state.begin(), state.end());
  }
  bool is_asked_to_stop() const override { return --offers_left_ == 0; }
  [[noreturn]] void stop(std::string_view /*saved*/) override { throw Interrupted("stopped"); }

  mutable int offers_left_ = 0;
  mutable std::map<Bytes, std::uint64_t> ids_;
  std::map<std::uint64_t, Bytes> snapshots_;
};

}  // namespace hopfit::testing
