#include "api/family_folder.hpp"
#include "api/save_model.hpp"
#include "api/with_settings.hpp"
#include "family/coded_sequences.hpp"
#include "family/contacts.hpp"
#include "family/fit_family.hpp"
#include "machine/stopwatch.hpp"
#include "options/family_options.hpp"
#include "parallel/crew.hpp"
#include "text/frame_rows.hpp"

namespace hopfit {
namespace {

Frame strongest_pairs(const Family& family) {
  constexpr std::size_t kShown = 8;
  FrameRows<std::string, std::string, double> rows("first", "second", "score");
  for (const auto& [i, j, score] : distant_contacts(family, kShown))
    rows.add(family.sites.label(i), family.sites.label(j), score);
  return rows.take();
}

}  // namespace

CouplingsSummary couplings(const CouplingsOptions& options, Session& session) {
  return couplings(options, session, settings_of(options.family));
}

CouplingsSummary couplings(const CouplingsOptions& options, Session& session, const Json& settings) {
  const ActiveSession scope(session);
  Stopwatch clock;
  check_options(options.family);
  ResumableOutput output(options.output, session, family_files());
  FitSummary summary;
  Family coded = code_family(read_alignment(options.alignment), options.family, summary);
  Json seconds = Json::object({{"read", clock.lap()}});

  output.start_checkpoint(identity_of(coded, options.family), summary.notes);
  ModelContent fitted = fit_family(std::move(coded), std::move(summary), options.family, settings);
  seconds.add("fit", clock.lap());

  save_run(fitted, settings, session, std::move(seconds), output);
  fitted.summary.seconds = clock.total();
  const Family& family = *fitted.family;
  return {std::move(fitted.summary), family.sequences.rows(), family.fit.objective, strongest_pairs(family)};
}

}  // namespace hopfit
