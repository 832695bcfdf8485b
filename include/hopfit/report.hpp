#pragma once

#include <string>
#include <vector>

#include "hopfit/options.hpp"
#include "hopfit/use.hpp"

namespace hopfit {

struct ReportOptions {
  UseOptions use{.model = {}, .memory = 1};
  DataOptions data;  ///< without a path, the model is not compared with data
  std::string out;
  bool force = false;
};

struct ReportSummary {
  std::vector<std::string> attention;  ///< the checks that need it, as the page words them
  std::vector<std::string> notes;      ///< on how the data were read
};

/// Writes one HTML page about a saved model.
ReportSummary report(const ReportOptions& options);

}  // namespace hopfit
