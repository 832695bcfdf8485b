#include "family/fit_family.hpp"

#include <cmath>

#include "dense/potts.hpp"
#include "family/coded_sequences.hpp"
#include "family/family_content.hpp"
#include "family/site_field.hpp"
#include "machine/stopwatch.hpp"
#include "options/family_options.hpp"
#include "parallel/crew.hpp"
#include "text/fingerprint.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

void weigh_sequences(double identity, Family& family) {
  const std::vector<std::uint32_t> counts = count_neighbours(family.sequences, identity);
  auto next = counts.begin();
  for (std::uint32_t& neighbours : family.neighbours) {
    if (neighbours > 0) neighbours = *next++;
  }
  family.fit.identity = identity;
}

void fit_pseudo_likelihood(const FamilyOptions& options, Family& family) {
  FamilyFit& fit = family.fit;
  const std::size_t couplings_of_a_letter = (family.sequences.levels - 1) * (family.sites.size() - 1);
  fit.field_ridge = options.field_ridge;
  fit.coupling_ridge = options.coupling_ridge.value_or(static_cast<double>(couplings_of_a_letter) / 100);
  PottsFit found =
      fit_potts(family.sequences, family.weights(),
                {fit.field_ridge, fit.coupling_ridge, options.tolerance, options.max_iterations});
  family.potts = std::move(found.model);
  fit.objective = found.objective;
  fit.iterations = found.iterations;
  fit.converged = found.converged;
}

double objective_of(const Family& family) {
  const std::vector<double> weights = family.weights();
  const SequenceScores scores = score_sequences(family.potts, family.sequences);
  double objective = 0;
  for (std::size_t s = 0; s < weights.size(); ++s) objective -= weights[s] * scores.pseudo_log_likelihood[s];
  for (const double field : family.potts.fields) objective += family.fit.field_ridge * field * field;
  for (const double coupling : family.potts.couplings)
    objective += family.fit.coupling_ridge * coupling * coupling;
  return objective;
}

// Returns what run.json says of it.
Json refine_family(std::uint64_t seed, Family& family, FitSummary& summary) {
  const double before = family.fit.objective;
  const PottsRefinement done = refine_potts(family.sequences, family.weights(), seed, family.potts);
  family.fit.refined = true;
  family.fit.objective = objective_of(family);
  summary.notes.push_back(
      fmt::format("The model was refined. The covariances of its draws have a correlation of {:.3f} with the "
                  "alignment's. For contacts, a fit without --refine is better.",
                  done.correlation));
  return Json::object(
      {{"iterations", done.iterations}, {"correlation", done.correlation}, {"objective_before", before}});
}

void note_outcome(const Family& family, FitSummary& summary) {
  if (family.effective_sequences() < static_cast<double>(family.sites.size())) {
    summary.notes.emplace_back(
        "There are fewer effective sequences than sites, so even the best pairs are often not contacts.");
  }
  if (!family.fit.converged) {
    summary.warnings.push_back(
        fmt::format("the fit had not settled after {}; raise --max-iterations or, if it stopped short of "
                    "that, --tolerance or --coupling-ridge",
                    counted(family.fit.iterations, "iteration")));
  }
}

void require_positive(std::string_view option, double value) {
  if (!(value > 0) || std::isinf(value)) reject("{} is {}; give a positive number", option, value);
}

}  // namespace

void check_options(const FamilyOptions& options) {
  if (!(options.identity > 0 && options.identity <= 1))
    reject("--identity is {}; give a share over 0 and up to 1, such as 0.8", options.identity);
  require_positive("--field-ridge", options.field_ridge);
  if (options.coupling_ridge) require_positive("--coupling-ridge", *options.coupling_ridge);
  if (!(options.tolerance >= 0 && options.tolerance < 1))
    reject("--tolerance is {}; give a small share, such as 1e-5", options.tolerance);
}

std::map<std::string, std::string> identity_of(const Family& coded, const FamilyOptions& options) {
  std::map<std::string, std::string> identity;
  const Json settings = settings_of(options);
  for (const auto& [name, value] : settings.members()) {
    const std::string text = value.is_string() ? value.string() + "\n" : value.dump();
    identity["--" + name] = text.substr(0, text.size() - 1);
  }
  const std::vector<std::uint8_t>& letters = coded.sequences.letters;
  identity["the alignment"] = hex_digits(hash_bytes(letters.data(), letters.size(), coded.sites.size()));
  return identity;
}

ModelContent fit_family(Family family, FitSummary summary, const FamilyOptions& options,
                        const Json& settings) {
  check_potts_memory(family.sequences);
  if (!options.equal_weights) weigh_sequences(options.identity, family);
  fit_pseudo_likelihood(options, family);
  const Json refinement = options.refine ? refine_family(options.seed, family, summary) : Json();
  note_outcome(family, summary);
  ModelContent content = family_content(std::move(family), std::move(summary));
  Json run = begin_run_record(settings);
  run.set("format", kFamilyFolderFormat).add("method", content.summary.method);
  run.add("variables", content.summary.variables).add("parameters", content.summary.parameters);
  run.add("notes", content.summary.notes).add("warnings", content.summary.warnings);
  if (options.refine) run.add("refinement", refinement);
  record_family(*content.family, run);
  content.stored_run = std::move(run);
  return content;
}

Model couplings(const Alignment& alignment, const FamilyOptions& options, Session& session) {
  const ActiveSession scope(session);
  const Stopwatch clock;
  check_options(options);
  FitSummary summary;
  Family coded = code_family(alignment, options, summary);
  ModelContent content = fit_family(std::move(coded), std::move(summary), options, settings_of(options));
  content.summary.seconds = clock.total();
  return std::move(content).into_value();
}

}  // namespace hopfit
