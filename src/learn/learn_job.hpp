#pragma once

#include <vector>

#include "hopfit/session.hpp"
#include "parallel/batch_job.hpp"
#include "structure/neighbourhood.hpp"

namespace hopfit {

inline constexpr std::string_view kLearnJobKind = "learn";

/// A worker's side of search_neighbourhoods().
Bytes search_requested_batch(std::span<const std::byte> request);

/// Every vertex's neighbourhood, in batches on the session's threads and ranks.
std::vector<Neighbourhood> search_neighbourhoods(const Columns& columns, const RowWeights& weights,
                                                 const SearchRules& rules, Session& session);

}  // namespace hopfit
