#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace hopfit {

/// What to do with labels that differ only in letter case, or in how a number is written. kAuto joins
/// spellings of yes, no, true and false, and refuses any others: Aa and aa may be genotypes, and 1.1 and 1.10
/// versions.
enum class LetterCase : std::uint8_t { kAuto, kFold, kKeep };

/// Whether neighbouring rows depend on each other, as in a time series. kAuto measures it.
enum class Dependence : std::uint8_t { kAuto, kNone, kSerial };

/// The products of scores in an edge between two ordinal variables.
enum class Trend : std::uint8_t { kQuadratic, kLinear };

/// How to read a data file.
struct DataOptions {
  std::string path;                    ///< CSV (gzipped or not), a packed file, or "-" for standard input
  bool no_header = false;              ///< name the variables V1, V2, ...
  std::string count;                   ///< column of whole-number frequencies
  std::string weights;                 ///< column of survey weights
  std::vector<std::string> columns;    ///< names, ranges and globs to keep
  std::vector<std::string> drop;       ///< names, ranges and globs to leave out
  std::vector<std::string> baselines;  ///< NAME=LEVEL
  std::optional<std::vector<std::string>> na;  ///< replaces the default missing-value tokens
  LetterCase letter_case = LetterCase::kAuto;
  std::vector<std::string> levels{};  ///< LIST=A,B,C: the levels of these columns, in order
  std::string empty{};                ///< the level of an empty cell, which is otherwise missing
  std::string encoding = "UTF-8";     ///< or any name that iconv knows
  std::string cluster{};              ///< column whose labels join the rows that may depend on each other
  std::string strata{};               ///< column of a survey's strata, in which the clusters are nested
  Dependence dependence = Dependence::kAuto;
  std::string by{};                    ///< column of the groups, for compare_groups()
  std::vector<std::string> ordinal{};  ///< columns, as in `columns`, whose edges are products of their ranks
  std::vector<std::string> numeric{};  ///< columns whose edges are linear in their values
  Trend trend = Trend::kQuadratic;
  /// By column: labels that are levels as they stand, though like NA, or like each other. See
  /// keep_labels_of().
  std::map<std::string, std::vector<std::string>, std::less<>> exact_labels{};
};

/// Which terms the model has. Give exactly one of model, formula, graph and lattice.
struct ModelOptions {
  std::string model;        ///< file with one generator a line
  std::string formula;      ///< such as "a*b + b*c*d"
  std::string graph;        ///< graph file
  std::string order = "2";  ///< for a graph: the largest clique that is a term, or "cliques"
  std::string lattice;      ///< such as "64x64"
  bool periodic = false;
  std::optional<int> graph_base;  ///< the number of the first vertex, 0 or 1, where a graph leaves it unclear
  std::string structural_zeros{};  ///< CSV file of impossible cells, for Method::kExact
};

/// Where a model folder goes.
struct OutputOptions {
  std::string path;
  bool force = false;   ///< replace a finished model; without `resume`, also drop an unfinished run
  bool resume = false;  ///< go on from the checkpoint, if there is one
};

enum class Method : std::uint8_t { kAuto, kPseudo, kHops, kExact, kBp, kJointPseudo };
enum class Solver : std::uint8_t { kAuto, kIpf };
enum class Merge : std::uint8_t { kWeighted, kMean, kBest, kOwner };
enum class Missing : std::uint8_t { kAuto, kAvailable, kEm };
enum class Ship : std::uint8_t { kAuto, kTables, kColumns };

/// The estimator. Everything here can change the estimates.
struct EstimatorOptions {
  Method method = Method::kAuto;
  int hops = 2;  ///< the regions' radius, for Method::kHops
  Solver solver = Solver::kAuto;
  Merge merge = Merge::kWeighted;
  Missing missing = Missing::kAuto;
  double ridge = 0;   ///< strength of a Gaussian prior on every term
  double budget = 1;  ///< cost allowed for one region, as a multiple of the default
  std::uint64_t seed = 1;
  bool refine = false;     ///< on the full likelihood, whatever its test says
  double main_ridge = 0;   ///< if positive, the strength on the main effects in place of `ridge`
  double tolerance = 0;    ///< a climb ends when a step changes no parameter by more; 0 means 1e-7
  int max_iterations = 0;  ///< if positive, a climb that needs more steps is left unconverged
};

}  // namespace hopfit
