#pragma once

#include <optional>
#include <string>
#include <vector>

#include "hopfit/session.hpp"

namespace hopfit {

/// Only the master's command is carried out, so the ranks must all have been given it. Every rank calls this
/// before lead(), and the master gets the error if they were not.
std::optional<std::string> compare_commands(const Session& session, const std::vector<std::string>& words);

}  // namespace hopfit
