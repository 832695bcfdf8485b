#include "parallel/crew.hpp"

#include <fmt/core.h>

#include <numeric>
#include "parallel/checkpoint.hpp"
#include "parallel/linked_ranks.hpp"
#include "parallel/master.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {

std::size_t Crew::working_threads() const {
  return std::reduce(threads.begin() + (master_only_hands_out(*this) ? 1 : 0), threads.end());
}

void Crew::run(BatchJob& job) {
  in_job = true;
  try {
    run_as_master(job, *this);
  } catch (...) {
    in_job = false;
    throw;
  }
  in_job = false;
}

void Crew::run_with_peers(std::string_view kind, std::size_t most_ranks, const PeerWork& lead) {
  lead_peers(*this, kind, most_ranks, lead);
}

std::uint64_t Crew::snapshot_id(std::span<const std::byte> key) const {
  return hash_bytes(key.data(), key.size(), 0);
}

std::optional<Bytes> Crew::load_snapshot(std::uint64_t id) const { return checkpoint->load_snapshot(id); }

void Crew::save_snapshot(std::uint64_t id, std::span<const std::byte> state) {
  checkpoint->save_snapshot(id, state);
}

bool Crew::is_asked_to_stop() const { return stop_requested(); }

void Crew::stop(std::string_view saved) {
  clear_stop_request();
  ++stops;
  checkpoint->secure();
  throw Interrupted(fmt::format("stopped with {} saved in {}; repeat the command with --resume", saved,
                                checkpoint->place()));
}

}  // namespace hopfit
