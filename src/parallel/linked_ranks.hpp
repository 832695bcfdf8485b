#pragma once

#include "model/peers.hpp"
#include "parallel/crew.hpp"

// run_together() on ranks. A worker gets kJoin and answers it; a second kJoin says that all have, so no
// message comes early. At the end each rank sends kEnd to every other, so none is left in flight.
namespace hopfit {

void lead_peers(Crew& crew, std::string_view kind, std::size_t most_ranks, const PeerWork& lead);
/// `invitation` is the first kJoin.
void follow_peers(Transport& transport, const Message& invitation);

}  // namespace hopfit
