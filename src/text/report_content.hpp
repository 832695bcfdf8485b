#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/distribution.hpp"

// What a report says, as plain text and numbers.
namespace hopfit {

/// The outcome of one check.
struct ReportCheck {
  enum class Verdict : std::uint8_t { kAttention, kFine, kUnchecked };

  Verdict verdict = Verdict::kUnchecked;
  std::string topic, text;
};

/// The first column names things, and the others hold numbers.
struct TextTable {
  std::vector<std::string> columns;
  std::vector<std::vector<std::string>> rows;
};

/// One cell of a margin, as a share of the observations.
struct MarginPoint {
  double observed = 0, fitted = 0;
  bool joint = false;  ///< of more than one variable
};

/// One comparison of the model with data. Any part but the title may be empty.
struct DataPanel {
  std::string id, title, caption;
  std::vector<MarginPoint> margins{};
  std::vector<double> correlations{};  ///< from lag 1 on
  double chance_correlation = 0;       ///< half the width of the band around zero
  TextTable table{};
};

struct ReportContent {
  std::string title;
  std::vector<std::string> facts;  ///< a few words each
  std::vector<ReportCheck> checks;
  std::vector<std::string> notes;  ///< what the fit printed
  std::vector<DataPanel> panels;
};

/// "a × b"
std::string term_title(const Distribution& model, std::span<const VariableId> variables);
/// "yes, low"
std::string levels_title(const Distribution& model, std::span<const VariableId> variables,
                         std::span<const Level> levels);

}  // namespace hopfit
