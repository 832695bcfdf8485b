#pragma once

#include <string_view>

#include "hopfit/files.hpp"
#include "input/structure.hpp"

// The parts of read_terms(). Everything throws InputError.
namespace hopfit {

/// One generator a line, its names separated by commas. Lines that start with # are comments.
Structure parse_model_file(std::string_view text, std::string_view file, const Header& header);

/// The largest clique that --order makes a term.
std::size_t parse_order(std::string_view order);

}  // namespace hopfit
