#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "hopfit/data.hpp"
#include "hopfit/model.hpp"
#include "hopfit/options.hpp"
#include "hopfit/session.hpp"
#include "hopfit/terms.hpp"

// What to do with a model: each function takes values, or the names of files. All throw the errors of
// hopfit/error.hpp. An output file appears whole. Without `force`, it replaces only a file that the same
// function wrote.
namespace hopfit {

/// How to compute with a model.
struct Computing {
  double memory = 4;  ///< gigabytes for exact inference; beyond that, answers are approximate or absent
  std::uint64_t seed = 1;
  int sweeps = 0;  ///< of each Gibbs chain in sample() and impute(); zero is their default
};

/// The model, and how to compute with it.
struct UseOptions {
  std::string model;  ///< a model folder or a .uai file
  double memory = 4;  ///< gigabytes for exact inference; beyond that, answers are approximate or absent
  std::uint64_t seed = 1;
};

/// The levels that some variables are known to have.
struct EvidenceOptions {
  std::vector<std::string> given;  ///< NAME=LEVEL
  std::string file;                ///< lines of NAME=LEVEL, or a UAI evidence file
};

struct SampleOptions {
  UseOptions use;
  EvidenceOptions evidence;
  std::uint64_t rows = 0;
  int sweeps = 0;   ///< of each Gibbs chain; zero leaves it to the mixing diagnostic
  std::string out;  ///< CSV, or a packed file if it ends in .hpk
  bool force = false;
  bool resume = false;  ///< refuse the checkpoint of another run, instead of dropping it
};

/// How rows were drawn.
struct SampleSummary {
  std::size_t variables = 0;
  bool exact = true;  ///< otherwise each row is the end of its own Gibbs chain
  int sweeps = 0;
  bool mixed = true;  ///< the chains forgot their state within `lag` sweeps
  int lag = 0;
  double correlation = 0;  ///< between states that far apart
  std::string slowest;     ///< the variable that remembered most
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};  ///< why the rows may not follow the model
};

struct Draws : SampleSummary {
  Data rows;
};

Draws sample(const Model& model, std::uint64_t rows, const Cell& given, const Computing& computing,
             Session& session);
SampleSummary sample(const SampleOptions& options);

struct ScoreOptions {
  UseOptions use;
  DataOptions data;
  std::string per_row;  ///< a CSV file for each row's scores, if not empty
  bool force = false;
  bool resume = false;  ///< refuse the checkpoint of another run, instead of dropping it
};

/// Means are in nats per observation, and minus infinity if the model rules one out.
struct ScoreSummary {
  std::uint64_t rows = 0;  ///< a row with a count stands for that many
  double mean_pseudo_log_likelihood = 0;
  std::optional<double> mean_log_likelihood;  ///< absent where log Z is out of reach
  std::size_t incomplete_rows = 0;            ///< scored on their observed values
  std::size_t impossible_rows = 0;
  std::vector<std::string> notes;
  std::vector<std::string> warnings{};
  std::optional<double> mean_log_weight{};  ///< under the model of an alignment: log p(x) + log Z
};

struct Scores : ScoreSummary {
  std::vector<double> pseudo_log_likelihood, log_likelihood;  ///< of each row; the second may be empty
  std::vector<double> log_weight{};                           ///< likewise
};

/// The data's variables and levels are matched with the model's by name, here and below.
Scores score(const Model& model, const Data& data, const Computing& computing, Session& session);
ScoreSummary score(const ScoreOptions& options);

struct ImputeOptions {
  UseOptions use;
  DataOptions data;
  bool draw = false;  ///< draw the missing values, instead of taking the most probable levels
  int sweeps = 1000;
  std::string out;
  bool force = false;
  bool resume = false;  ///< refuse the checkpoint of another run, instead of dropping it
};

struct ImputeSummary {
  std::size_t rows = 0;
  std::size_t filled = 0;
  std::vector<std::string> notes;
  std::vector<std::string> warnings{};
};

struct Imputation : ImputeSummary {
  Data completed;  ///< of the model's variables. Drawing may split a row with a count into several
  std::vector<std::size_t> origins;  ///< for each of its rows, that of the data, ascending
};

/// With `draw`, the missing values are drawn. Otherwise each takes its most probable level.
Imputation impute(const Model& model, const Data& data, bool draw, const Computing& computing,
                  Session& session);
ImputeSummary impute(const ImputeOptions& options);

struct QueryOptions {
  UseOptions use;
  EvidenceOptions evidence;
  bool most_probable = false;
  std::vector<std::string>
      joint{};  ///< names, ranges and globs of variables whose joint distribution is wanted
};

struct Query {
  Cell given{};
  std::vector<std::string> joint{};  ///< the names of variables whose joint distribution is wanted
  bool most_probable = false;
};

/// log Z, and how far to trust it and the marginals.
struct QueryOutcome {
  enum class Source : std::uint8_t { kJunctionTree, kBeliefPropagation, kSampling };

  Source source = Source::kJunctionTree;  ///< of the marginals; only the first is exact
  std::optional<double> log_z;            ///< with the evidence clamped; absent if no estimate can be trusted
  double std_error = 0;                   ///< of the sampled marginals, at most
  double disagreement = 0;                ///< the largest gap between those and belief propagation's
  bool reliable = true;                   ///< false if sampling failed its own checks
  double state_log_weight = 0;            ///< log p(most probable state | evidence) + log_z
};

struct QuerySummary : QueryOutcome {
  struct Marginal {
    std::string variable;
    std::vector<std::pair<std::string, double>> probabilities;  ///< by level
    std::string most_probable;  ///< its level in the most probable state, if that was asked for
  };

  std::vector<Marginal> marginals;
  std::vector<std::pair<std::string, std::string>> evidence{};  ///< each given variable and its level
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};  ///< why the probabilities may be far off
  Frame joint{};  ///< if asked for: a column for each of its variables, the last fastest, and "probability"
  std::size_t joint_draws = 0;  ///< from which that was estimated, unless it is exact
};

QuerySummary query(const Model& model, const Query& question, const Computing& computing, Session& session);
QuerySummary query(const QueryOptions& options);

enum class ExportFormat : std::uint8_t {
  kByExtension,
  kUai,
  kGraphMl,
  kDot,
  kQgraph,
  kSumToZero,
  kSpin,
  kPlmc,
  kCouplings,
  kSvg
};

struct ExportOptions {
  std::string model;
  ExportFormat format = ExportFormat::kByExtension;
  std::string out;
  bool force = false;
  std::string groups{};  ///< for a figure: a CSV file of variables and their groups
};

/// Returns the format that was written.
ExportFormat export_model(const ExportOptions& options);
/// The same, and adds any warning about the model to `notes`.
ExportFormat export_model(const ExportOptions& options, std::vector<std::string>& notes);

}  // namespace hopfit
