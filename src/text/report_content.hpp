#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "model/edges.hpp"

// What a report says, as plain text and numbers.
namespace hopfit {

/// What a model may be trusted for, as bits.
enum Purpose : std::uint8_t {
  kForSizes = 1,
  kForMarkedSizes = 2,
  kForIntervals = 4,
  kForStructure = 8,
  kForPrediction = 16,
  kForPairs = 32,  ///< the part of kForStructure that tests of pairs can support
  kForAnything = kForSizes | kForIntervals | kForStructure | kForPrediction,
};

/// The outcome of one check.
struct ReportCheck {
  /// Only what needs attention has advice. An aside rules nothing out.
  enum class Verdict : std::uint8_t { kAttention, kNote, kAside, kUnchecked, kFine };

  Verdict verdict = Verdict::kUnchecked;
  std::string topic, text;
  int purposes = 0;  ///< those that it supports if it is fine, and otherwise those that it rules out
  std::string advice{};
};

/// A table that can be searched and sorted. Each row is about some variables, which its first column names.
struct ResultTable {
  /// How a column is sorted at first: from A, by its distance from 0 or from 1, from the top or the bottom.
  enum class Kind : std::uint8_t { kText, kSize, kRatio, kNumber, kChance, kBar };
  struct Column {
    std::string title;
    Kind kind;
  };
  struct Bar {
    double value = 0, low = 0, high = 0;
  };
  struct Row {
    std::vector<VariableId> variables;
    std::vector<std::string> cells{};  ///< of the other columns, but for the bar
    Bar bar{};
    bool is_flagged = false;
  };

  std::string id, title, caption{};
  std::vector<Column> columns{};
  std::vector<Row> rows{};
  bool bars_are_log_odds = false;
};

/// An edge that is selected in a smaller share of the bootstrap's samples is unstable.
inline constexpr double kStableFrequency = 0.5;
/// Whether groups are shown to differ. A p-value from resamples can be exactly the level.
inline bool shows_difference(double p) { return p <= 0.05; }

struct NetworkEdge : EdgeStrength {
  Status status = Status::kOk;                       ///< the worst of its parameters'
  double frequency = NAN, lower = NAN, upper = NAN;  ///< from the bootstrap
  bool differs = false;                              ///< between the groups that were compared

  bool is_determined() const { return status < Status::kBoundary; }
  bool is_unstable() const { return frequency < kStableFrequency; }
};

/// A model's graph, with what is known of its edges and variables.
struct NetworkContent {
  static constexpr std::uint32_t kNoColour = ~0U;

  /// The one number that stands for an edge of this weight, and what that is called.
  std::string size_text(double weight) const;
  const char* size_name() const { return is_binary ? "odds ratio" : "weight"; }

  std::vector<NetworkEdge> edges;
  bool is_binary = false;                    ///< at both ends of every edge
  std::vector<std::size_t> lattice{};        ///< its sides, if it is best shown as a map
  std::vector<std::uint32_t> communities{};  ///< by variable; none for a map
  std::vector<std::uint32_t> colours{};      ///< by variable: a position in `colour_names`, or kNoColour
  std::vector<std::string> colour_names{};
  bool has_own_groups = false;  ///< the colours are the user's groups, not the communities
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
  std::vector<std::string> facts;   ///< a few words each
  std::string verdict;              ///< one sentence on what the model can be trusted for
  std::vector<ReportCheck> checks;  ///< the gravest first
  std::vector<std::string> notes;   ///< what the fit printed
  NetworkContent network;
  std::vector<ResultTable> tables;
  std::vector<DataPanel> panels;
};

/// With three digits, from its logarithm.
std::string odds_ratio_text(double log_odds_ratio);
std::string p_value_text(double p);

/// "a × b"
std::string term_title(const Distribution& model, std::span<const VariableId> variables);
/// "yes, low"
std::string levels_title(const Distribution& model, std::span<const VariableId> variables,
                         std::span<const Level> levels);

}  // namespace hopfit
