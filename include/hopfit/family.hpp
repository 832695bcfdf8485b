#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/frame.hpp"
#include "hopfit/model.hpp"
#include "hopfit/options.hpp"
#include "hopfit/session.hpp"
#include "hopfit/use.hpp"

// Potts models of protein and RNA families. All throw the errors of hopfit/error.hpp.
namespace hopfit {

/// Sequences as FASTA, A2M or A3M spells them.
struct Alignment {
  std::vector<std::string> names{};  ///< one a sequence, or none
  std::vector<std::string> sequences{};
  std::string source = "the alignment";  ///< what messages call it
};

/// From FASTA, A2M, A3M, Stockholm or one bare sequence a line, gzipped or not.
Alignment read_alignment(const std::string& path);

enum class Alphabet : std::uint8_t { kAuto, kProtein, kRna, kDna };
/// An ignored gap has no conditional, and adds nothing to those of the other sites.
enum class Gaps : std::uint8_t { kIgnore, kLevel };

/// The defaults are EVcouplings' settings.
struct FamilyOptions {
  std::string focus{};  ///< the sequence whose residues are the sites, and number them
  Alphabet alphabet = Alphabet::kAuto;
  Gaps gaps = Gaps::kIgnore;
  double identity = 0.8;  ///< a sequence's weight is one over the number that share this much of it
  bool equal_weights = false;
  double field_ridge = 0.01;
  std::optional<double> coupling_ridge{};  ///< 0.01 (levels - 1) (sites - 1) unless it is given
  double tolerance = 0;                    ///< the share of the objective left to gain; 0 for the default
  int max_iterations = 0;
  bool refine = false;  ///< until the model's draws have the alignment's frequencies
  std::uint64_t seed = 1;
};

/// As in hopfit/words.hpp.
bool set_option(FamilyOptions& options, std::string_view name, std::string_view value);

/// The model has the table "contacts", and a variable for each site.
Model couplings(const Alignment& alignment, const FamilyOptions& options, Session& session);

struct CouplingsOptions {
  std::string alignment;
  FamilyOptions family{};
  OutputOptions output{};
};

struct CouplingsSummary : FitSummary {
  std::size_t sequences = 0;  ///< that were fitted; `observations` is the sum of their weights
  double objective = 0;
  Frame strongest{};  ///< the best pairs that are not near in the sequence: "first", "second" and "score"
};

/// Reads the alignment, fits the model and writes its folder.
CouplingsSummary couplings(const CouplingsOptions& options, Session& session);

bool is_family(const Model& model);

/// log p(x) = sum_i h_i(x_i) + sum_{i<j} J_ij(x_i, x_j) - log Z. The numbers live as long as the model.
struct PottsParameters {
  std::string letters;
  std::span<const float> fields;     ///< by site, then letter
  std::span<const float> couplings;  ///< by pair (0,1), (0,2) ... (1,2) ..., then i's letter, then j's
};

PottsParameters potts_parameters(const Model& model);

/// From a file of one a line, or from a table's column `mutant`.
std::vector<std::string> read_mutants(const std::string& path);

struct MutantQuery {
  std::optional<Alignment> sequence{};  ///< one aligned sequence, in place of the focus
  /// Such as "A23G" and "A23G,L40F". Without a list, every single substitution.
  std::optional<std::vector<std::string>> list{};
  std::string list_source = "--list";  ///< what messages call it
};

struct MutantEffects {
  Frame table;  ///< "mutant", and "effect": the change in log-probability, or NaN if the model cannot tell
  std::vector<std::string> notes{};
  std::vector<std::string> warnings{};
};

MutantEffects mutants(const Model& model, const MutantQuery& query, Session& session);

struct MutantsOptions {
  std::string model;
  std::string sequence{}, list{};  ///< files, or empty
  std::string out{};
  bool force = false;
};

/// Also writes the table as CSV.
MutantEffects mutants(const MutantsOptions& options);

/// The sequences have the model's sites, or the columns of its alignment. One with an unknown letter has NaN.
Scores score(const Model& model, const Alignment& sequences, Session& session);

}  // namespace hopfit
