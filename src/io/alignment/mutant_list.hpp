#pragma once

#include <string>
#include <vector>

namespace hopfit {

/// One mutant a line, or the column `mutant` of a table. Lines that start with # are passed over. Throws
/// InputError, naming `file`.
std::vector<std::string> parse_mutant_list(const std::string& file, std::string_view text);

}  // namespace hopfit
