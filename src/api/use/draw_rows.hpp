#pragma once

#include "hopfit/use.hpp"
#include "inference/sampling/draw_sample.hpp"

// What `sample` and `simulate` share.
namespace hopfit {

/// Throws InputError for no rows, or for more than the machine's memory holds.
void require_room_for_rows(const TermSet& terms, std::uint64_t rows);

SampleSummary summarise_sample(const Distribution& model, const Sample& drawn);

}  // namespace hopfit
