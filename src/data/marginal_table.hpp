#pragma once

#include <cstdint>
#include <map>
#include <numeric>
#include <vector>

#include "data/aligned.hpp"
#include "data/indicators.hpp"
#include "data/pattern_index.hpp"
#include "data/weighting.hpp"
#include "model/graph.hpp"

namespace hopfit {

/// A region's sufficient statistics under one weighting of the rows.
struct TableCounts {
  std::vector<double> patterns;  ///< of each pattern, padded with zeros like a plane
  std::vector<double> margins;   ///< of each parameter's feature, and then the total

  double total() const { return margins.back(); }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(patterns, margins);
  }
};

/// All that a region's fit needs of the data: the buffer patterns that occur, and the terms' margins.
///
/// With missing values, a row informs only its free interior variables: those that are observed and whose
/// neighbours are all observed. The others are clamped, and their values become part of the pattern. A
/// missing value is stored as the baseline, which cannot matter: no free variable is its neighbour.
///
/// Where nearly all rows differ, each is kept as a pattern of its own, and a few patterns may then repeat.
struct MarginalTable {
  std::size_t pattern_count = 0;
  bool has_clamps = false;
  /// The patterns as rows: the planes of each buffer variable and, with clamps, of each interior variable,
  /// which is marked missing where it is free.
  std::vector<Word> planes;
  TableCounts counts;
  TableCounts unweighted;  ///< with every used row counted once; empty if that is `counts`
  double observations = 0;

  // Only if Weighting::needs_sandwich(), for the standard errors. Each is padded like a plane.
  std::vector<std::uint32_t> row_patterns;
  std::vector<double> row_weights;  ///< squared unless there is a design; zero for a row that is not used
  std::vector<Word> row_planes;     ///< those of every variable's levels
  ClusterDesign design;

  const TableCounts& support() const { return unweighted.margins.empty() ? counts : unweighted; }
  /// Views of `planes`, one for each variable. An interior variable without clamps has one level.
  void pattern_columns(const TermSet& terms, const std::vector<bool>& interior,
                       std::vector<Column>& out) const;
  /// Likewise of `row_planes`.
  std::vector<Column> row_columns(const TermSet& terms) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(pattern_count, has_clamps, planes, counts, unweighted, observations, row_patterns, row_weights,
            row_planes, design);
  }
};

/// The table of rows whose missing values were drawn, with what it takes to sum the interior's out again.
struct RegionTables : MarginalTable {
  /// Of the rows that lack an interior value. Those values are free, and the observed ones are clamped.
  MarginalTable gaps;
  /// By term: its margin in the rows that have all its variables. Empty unless it has missing values
  /// and is a generator or a main effect.
  Ragged<double> observed_margins;

  std::span<const double> observed_margin(TermId term) const {
    return term < observed_margins.size() ? observed_margins[term] : std::span<const double>();
  }
  /// The weight of the rows in that margin, or of all if it is empty.
  double observed_weight(TermId term) const {
    const auto margin = observed_margin(term);
    return margin.empty() ? counts.total() : std::accumulate(margin.begin(), margin.end(), 0.0);
  }

  template <class Archive>
  void transfer(Archive& archive) {
    MarginalTable::transfer(archive);
    archive(gaps, observed_margins);
  }
};

/// The weighted or observed margins of one or two columns, by their addresses. Neighbouring regions share
/// most of them. It is valid for one weighting, while the columns live.
using KnownMargins = std::map<std::pair<const Word*, const Word*>, std::vector<double>>;

/// Makes marginal tables, reusing its memory.
class Tabulator {
 public:
  /// `columns` has one column for each variable of `terms`, and `graph` is the terms' graph.
  void tabulate(const TermSet& terms, const Graph& graph, const std::vector<bool>& interior,
                std::span<const Column> columns, const Weighting& weighting, MarginalTable& table,
                KnownMargins* known = nullptr);
  /// Sets the rest of `tables`, where `columns` are a completion of `observed`. That may be empty.
  void tabulate_gaps(const TermSet& terms, const Graph& graph, const std::vector<bool>& interior,
                     std::span<const Column> columns, std::span<const Column> observed,
                     const Weighting& weighting, RegionTables& tables, KnownMargins* known = nullptr);

 private:
  struct Job;
  void run(const Job& job, KnownMargins* known);
  static void find_free_rows(const Job& job, VariableId v, std::size_t first, std::span<Word> rows);
  void recall_margins(const Job& job, KnownMargins* known);
  void exchange_margins(const Job& job);
  void select_rows(const Job& job, std::size_t first, std::size_t words);
  void count_margins(const Job& job, std::size_t first, std::size_t words);
  bool do_rows_differ(const Job& job, std::size_t planes);
  static void take_rows_as_patterns(const Job& job);
  void count_rows(const Job& job, std::size_t first, std::size_t words);
  void weigh_keys(const Job& job, std::size_t first, std::size_t words);
  void find_keys(std::size_t words);
  void keep_rows(const Job& job, std::size_t first, std::size_t words) const;
  void keep_occurring_patterns(MarginalTable& table);

  Indicators indicators_;
  PatternIndex index_;
  std::vector<const Word*> key_planes_;
  std::vector<PlanePair> pairs_;
  std::vector<Word> clamps_;
  Aligned<Word> active_, scratch_;
  std::vector<double> sums_;
  std::vector<std::vector<double>*> known_;  // by term; null if it is not kept, and empty if it is new
  std::vector<std::uint32_t> patterns_;
  std::vector<std::uint16_t> keys_;
};

}  // namespace hopfit
