#include "fit/fitted_model.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/models/model_folder.hpp"
#include "machine/stopwatch.hpp"
#include "parallel/crew.hpp"

namespace hopfit {
namespace {

void write_regions(const FittedModel& fitted, const std::filesystem::path& path) {
  constexpr std::string_view kPriorNames[] = {"none", "thin", "precaution", "boundary", "ridge"};
  const auto format = [&](CsvText& csv, std::size_t first, std::size_t last) {
    for (std::size_t v = first; v < last; ++v) {
      const RegionOutcome& region = fitted.regions[v];
      csv.name(fitted.model.variables[v].name).integer(region.interior).integer(region.buffer);
      csv.integer(static_cast<std::int64_t>(region.observations)).integer(region.iterations);
      csv.text(region.interior == 0 ? "constant" : kStatusNames[static_cast<int>(region.status)]);
      csv.text(region.shrunk ? "true" : "false").text(kPriorNames[static_cast<int>(region.prior)]).end_row();
    }
  };
  write_csv(path, "vertex,interior,buffer,rows_used,iterations,outcome,shrunk,prior", fitted.regions.size(),
            format);
}

}  // namespace

void save_fitted_model(const FittedModel& fitted, const Json& settings, const Session& session, Json seconds,
                       ResumableOutput& output) {
  Stopwatch clock;
  const std::filesystem::path folder = output.staging();
  write_model_folder(fitted.model, folder);
  write_regions(fitted, folder / "regions.csv");
  seconds.add("write", clock.lap());
  Json run = begin_run_record(settings);
  RunRecord record = fitted.record;
  record.notes = fitted.summary.notes;
  record.add_to(run);
  const Crew& crew = Crew::of(session);
  run.add("ranks", session.ranks()).add("threads", session.threads());
  run.add("batches_by_rank", crew.batches_by_rank).add("batches_resumed", crew.batches_resumed);
  run.add("seconds", std::move(seconds));
  output.commit(std::move(run));
}

}  // namespace hopfit
