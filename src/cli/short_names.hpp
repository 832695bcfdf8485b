#pragma once

#include <span>
#include <string>

#include "hopfit/fit.hpp"

namespace hopfit::cli {

/// Makes one field of a table's rows, which joins names with colons, fit to print. Long names lose their
/// middles, but never so much that two of them look the same.
void shorten_names(std::span<Parameter> rows, std::string Parameter::*field);

}  // namespace hopfit::cli
