#pragma once

#include "parallel/transport.hpp"

// A large parcel goes to many workers down a tree, since the master's own link would take too long.
namespace hopfit {

/// Whether that is quicker than sending each worker its own copy.
bool is_worth_relaying(std::size_t bytes, int ranks);

/// On the master, between jobs. Returns when every worker has the parcel.
void relay_parcel(Transport& transport, int ranks, std::uint64_t id, std::span<const std::byte> bytes);

/// On a worker that has got this kRelay. Returns the parcel.
Bytes pass_parcel_on(Transport& transport, const Message& notice);

}  // namespace hopfit
