#pragma once

#include <map>
#include <string>
#include <vector>

#include "hopfit/options.hpp"
#include "hopfit/use.hpp"

namespace hopfit {

/// By a variable's name, the name of the group whose colour it gets in a figure.
using VariableGroups = std::map<std::string, std::string>;

struct ReportOptions {
  UseOptions use{.model = {}, .memory = 1};
  DataOptions data;  ///< without a path, the model is not compared with data
  std::string out;
  bool force = false;
  std::string groups{};  ///< a CSV file of variables and their groups
};

struct ReportSummary {
  std::vector<std::string> attention;  ///< the checks that need it, as the page words them
  std::vector<std::string> notes;      ///< on how the data were read
  std::string verdict{};               ///< one sentence on what the model can be trusted for
};

struct Report : ReportSummary {
  std::string html;
};

/// One HTML page about a model, which it compares with the data if there are any.
Report report(const Model& model, const std::optional<Data>& data, const std::string& title,
              const Computing& computing, Session& session, const VariableGroups& groups = {});
/// Writes that page about a saved model.
ReportSummary report(const ReportOptions& options);

/// The network with its key, as a figure that stands alone. Of a large one, the strongest part is drawn.
/// Without `groups`, the variables are coloured by their communities.
std::string network_svg(const Model& model, const VariableGroups& groups = {});
/// How that figure draws its variables: the columns "variable", "x", "y", "radius" and "colour"; "label",
/// whose middle is at "label_x" and "label_y"; and its "label_width" and "font_size". Neighbours are about
/// one unit apart, and y points up.
Frame network_layout(const Model& model, const VariableGroups& groups = {});
/// How it marks each of Model::edges(): the flags "undetermined" (dotted), "unstable" in the bootstrap
/// (dashed) and "differs" between groups (a yellow band).
Frame network_marks(const Model& model);

}  // namespace hopfit
