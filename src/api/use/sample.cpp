#include <fmt/core.h>

#include "api/saved_model.hpp"
#include "api/use/draw_rows.hpp"
#include "api/use/load_evidence.hpp"
#include "hopfit/error.hpp"
#include "io/dataset/data_writer.hpp"
#include "io/file/whole_file.hpp"
#include "io/packed/writer.hpp"
#include "machine/memory.hpp"

namespace hopfit {

void require_room_for_rows(const TermSet& terms, std::uint64_t rows) {
  if (rows == 0) throw InputError("--rows is 0; ask for at least one row");
  double bytes = 0;
  for (const std::uint32_t levels : terms.levels())
    bytes += static_cast<double>(rows) / 8 * std::max(plane_count(levels), 1U);
  if (bytes < memory_available()) return;
  throw InputError(fmt::format("{} rows need {} even when packed, and {} is available; ask for fewer", rows,
                               format_bytes(bytes), format_bytes(memory_available())));
}

SampleSummary summarise_sample(const Distribution& model, const Sample& drawn) {
  const Mixing mixing = drawn.mixing.value_or(Mixing());
  return {.variables = model.variables.size(),
          .exact = !drawn.mixing,
          .sweeps = drawn.sweeps,
          .mixed = mixing.mixed,
          .lag = mixing.lag,
          .correlation = mixing.correlation,
          .slowest = model.variables[mixing.slowest].name};
}

SampleSummary sample(const SampleOptions& options) {
  WholeFile out("sample", options.out, options.force, {options.use.model, options.evidence.file});
  std::vector<std::string> notes;
  const Distribution model = load_model(options.use.model, notes);
  const std::vector<Level> evidence = load_evidence(options.evidence, model);
  if (!options.evidence.file.empty()) notes.push_back(describe_evidence(name_evidence(evidence, model)));
  require_room_for_rows(model.terms, options.rows);
  const Sample drawn = draw_sample(model, {.rows = options.rows,
                                           .seed = options.use.seed,
                                           .evidence = evidence,
                                           .max_cells = cells_in(options.use.memory),
                                           .sweeps = options.sweeps});
  if (options.out.ends_with(".hpk")) {
    write_packed(out.staging(), model.variables, drawn.columns);
  } else {
    write_data_csv(out.staging(), model.variables, drawn.columns);
  }
  out.commit();
  SampleSummary summary = summarise_sample(model, drawn);
  summary.notes = std::move(notes);
  return summary;
}

}  // namespace hopfit
