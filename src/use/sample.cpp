#include <fmt/core.h>

#include "family/family_use.hpp"
#include "fit/row_memory.hpp"
#include "hopfit/error.hpp"
#include "input/data_content.hpp"
#include "parallel/crew.hpp"
#include "text/wording.hpp"
#include "use/operations.hpp"

namespace hopfit {

void require_room_for_rows(const TermSet& terms, std::uint64_t rows) {
  double bits = 0;
  for (const std::uint32_t levels : terms.levels()) bits += std::max(plane_count(levels), 1U);
  require_room_for_rows(rows, bits / 8);
}

SampleSummary summarise_sample(const Distribution& model, const Sample& drawn) {
  const Mixing mixing = drawn.mixing.value_or(Mixing());
  SampleSummary summary{.variables = model.variables.size(),
                        .exact = !drawn.mixing,
                        .sweeps = drawn.sweeps,
                        .mixed = mixing.mixed,
                        .lag = mixing.lag,
                        .correlation = mixing.correlation,
                        .slowest = model.variables[mixing.slowest].name};
  if (!summary.exact && !summary.mixed) {
    summary.warnings.push_back(
        fmt::format("the chains had not mixed after {} sweeps, least of all at {}, so the rows may not "
                    "follow the model; raise --sweeps",
                    2 * summary.lag, quote(summary.slowest)));
  } else if (!summary.exact && summary.sweeps < 2 * summary.lag) {
    summary.warnings.emplace_back("so few sweeps leave the rows biased; leave --sweeps out");
  }
  return summary;
}

Draws as_draws(const Distribution& model, const Sample& drawn) {
  LoadedData loaded;
  loaded.data = {model.variables, drawn.columns.rows(), {}, std::make_shared<ColumnsInMemory>(drawn.columns)};
  return {summarise_sample(model, drawn), DataContent::trusted(std::move(loaded))};
}

Draws sample(const ModelContent& content, std::uint64_t rows, const std::vector<Level>& evidence,
             const Computing& computing) {
  if (content.family) return sample_family(content, rows, evidence, computing);
  const Distribution& model = content.model;
  require_room_for_rows(model.terms, rows);
  const Sample drawn = draw_sample(model, {.rows = rows,
                                           .seed = computing.seed,
                                           .evidence = evidence,
                                           .max_cells = cells_in(computing.memory),
                                           .sweeps = computing.sweeps});
  Draws draws = as_draws(model, drawn);
  draws.warnings.insert(draws.warnings.begin(), content.cautions.begin(), content.cautions.end());
  return draws;
}

Draws sample(const Model& model, std::uint64_t rows, const Cell& given, const Computing& computing,
             Session& session) {
  const ActiveSession scope(session);
  const ModelContent& content = ModelContent::stored(model);
  return sample(content, rows, evidence_of(content.model, given), computing);
}

}  // namespace hopfit
