#pragma once

#include <map>
#include <vector>

#include "model/parcel.hpp"

namespace hopfit {

/// The master's record of which workers hold which parcels.
class ParcelLedger {
 public:
  /// Forgets the parcels that have died, packs those of `context` that are new, and lists all that live.
  std::vector<std::uint64_t> update(std::span<const Parcel* const> context, std::size_t ranks) {
    std::erase_if(entries_, [](const auto& entry) { return entry.second.life.expired(); });
    for (const Parcel* parcel : context) {
      if (entries_.contains(parcel->id())) continue;
      entries_[parcel->id()] = {parcel->life(), std::make_shared<Bytes>(parcel->pack()),
                                std::vector<bool>(ranks), ranks - 1};
    }
    std::vector<std::uint64_t> living;
    living.reserve(entries_.size());
    for (const auto& entry : entries_) living.push_back(entry.first);
    return living;
  }

  /// The bytes to send to this rank, or null if it has them.
  std::shared_ptr<const Bytes> take_for(std::uint64_t id, int rank) {
    Entry& entry = entries_.at(id);
    if (entry.sent[rank]) return nullptr;
    entry.sent[rank] = true;
    return --entry.lacking == 0 ? std::move(entry.bytes) : entry.bytes;
  }

  /// The bytes, if no worker has them yet, and otherwise null.
  std::shared_ptr<const Bytes> unsent(std::uint64_t id) const {
    const Entry& entry = entries_.at(id);
    return entry.lacking + 1 == entry.sent.size() ? entry.bytes : nullptr;
  }

  /// The rank that did each batch of the last job on this parcel; empty at first.
  std::vector<int>& homes(std::uint64_t id) { return entries_.at(id).homes; }

 private:
  struct Entry {
    std::weak_ptr<const void> life;
    std::shared_ptr<const Bytes> bytes;
    std::vector<bool> sent;  ///< by rank
    std::size_t lacking = 0;
    std::vector<int> homes{};
  };

  std::map<std::uint64_t, Entry> entries_;
};

}  // namespace hopfit
