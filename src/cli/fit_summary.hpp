#pragma once

#include <string>

#include "hopfit/fit.hpp"

namespace hopfit::cli {

/// "1 edge", "2 edges".
std::string counted(double count, std::string_view noun);

void print_summary(const FitSummary& summary, const Session& session, const std::string& folder);
void print_forecast(const FitForecast& forecast, const Session& session);

}  // namespace hopfit::cli
