#pragma once

#include <string>

#include "hopfit/fit.hpp"

namespace hopfit::cli {

/// Such as "2 threads".
std::string resources_of(const Session& session);
void print_summary(const FitSummary& summary, const Session& session, const std::string& folder);
void print_notes(const std::vector<std::string>& notes);
void print_forecast(const FitForecast& forecast, const Session& session);

}  // namespace hopfit::cli
