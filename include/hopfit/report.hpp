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

struct Report : ReportSummary {
  std::string html;
};

/// One HTML page about a model, which it compares with the data if there are any.
Report report(const Model& model, const std::optional<Data>& data, const std::string& title,
              const Computing& computing, Session& session);
/// Writes that page about a saved model.
ReportSummary report(const ReportOptions& options);

/// The network with its key, as a figure that stands alone. Of a large one, the strongest part is drawn.
std::string network_svg(const Model& model);
/// Where that figure puts the variables that it draws: the columns "variable", "x" and "y". Neighbours are
/// about one unit apart, and y points up.
Frame network_layout(const Model& model);

}  // namespace hopfit
