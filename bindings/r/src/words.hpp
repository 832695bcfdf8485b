#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace hopfit::r {

/// A message of the library, with arguments and functions in place of the program's options and files.
std::string in_r_words(std::string_view message);
std::vector<std::string> in_r_words(std::vector<std::string> messages);

}  // namespace hopfit::r
