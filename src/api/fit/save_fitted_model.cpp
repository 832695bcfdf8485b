#include <variant>

#include "api/fit/fitted_model.hpp"
#include "api/stopwatch.hpp"
#include "io/csv/csv_writer.hpp"
#include "io/file/output_file.hpp"
#include "io/models/model_folder.hpp"

namespace hopfit {
namespace {

void write_regions(const FittedModel& fitted, const std::filesystem::path& path) {
  constexpr std::string_view kPriorNames[] = {"none", "thin", "boundary", "ridge"};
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

Json settings_as_json(const Settings& settings) {
  Json object = Json::object();
  for (const Setting& setting : settings) {
    object.add(setting.name, std::visit(
                                 []<class T>(const T& value) {
                                   if constexpr (std::is_same_v<T, std::monostate>) {
                                     return Json();
                                   } else {
                                     return Json(value);
                                   }
                                 },
                                 setting.value));
  }
  return object;
}

}  // namespace

Json begin_run_record(const Settings& settings) {
  return Json::object(
      {{"format", kModelFolderFormat}, {"version", HOPFIT_VERSION}, {"options", settings_as_json(settings)}});
}

void save_fitted_model(const FittedModel& fitted, const Settings& settings, const Session& session,
                       Json seconds, const std::filesystem::path& folder) {
  Stopwatch clock;
  write_model_folder(fitted.model, folder);
  write_regions(fitted, folder / "regions.csv");
  seconds.add("write", clock.lap());
  Json run = begin_run_record(settings);
  for (const Json::Member& member : fitted.record.members()) run.add(member.key, member.value);
  run.add("notes", fitted.summary.notes).add("ranks", session.ranks()).add("threads", session.threads());
  run.add("batches_by_rank", session.batches_by_rank()).add("batches_resumed", session.batches_resumed());
  run.add("seconds", std::move(seconds));
  write_file(folder / "run.json", run.dump());
}

}  // namespace hopfit
