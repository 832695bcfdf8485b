#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "io/dataset/header.hpp"

namespace hopfit {

/// The columns that the patterns of --columns or --drop match. A pattern is the first of these that fits: a
/// name, a comma-separated list of patterns, a position from 1, a range of names or positions (A1:A5, 3-10),
/// or a glob (A*). Throws InputError for a pattern that matches nothing.
std::vector<ColumnId> match_columns(const Header& header, std::span<const std::string> patterns,
                                    std::string_view option);

}  // namespace hopfit
