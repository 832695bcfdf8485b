#include "hopfit/report.hpp"

#include "api/saved_model.hpp"
#include "io/file/output_file.hpp"
#include "io/file/whole_file.hpp"
#include "io/report/network_svg.hpp"
#include "io/report/page.hpp"
#include "parallel/crew.hpp"
#include "review/review.hpp"

namespace hopfit {
namespace {

namespace fs = std::filesystem;

// The last part of the path only, since a page is passed on to others.
std::string last_name_of(const std::string& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return (normal.has_filename() ? normal : normal.parent_path()).filename().string();
}

Report make_report(const ModelContent& fitted, const std::optional<LoadedData>& loaded,
                   std::string_view data_name, const std::string& title, const Computing& computing) {
  ReportContent content = review(fitted, loaded ? &loaded->data : nullptr, data_name, computing);
  content.title = title;
  Report report{{}, report_page(fitted.model, content)};
  if (loaded) report.notes = loaded->notes;
  for (const ReportCheck& check : content.checks) {
    if (check.verdict == ReportCheck::Verdict::kAttention)
      report.attention.push_back(check.topic + ": " + check.text);
  }
  return report;
}

}  // namespace

Report report(const Model& model, const std::optional<Data>& data, const std::string& title,
              const Computing& computing, Session& session) {
  const ActiveSession scope(session);
  std::optional<LoadedData> loaded;
  if (data) loaded = load_data_for(*data, model.variables());
  return make_report(ModelContent::of(model), loaded, "the data", title, computing);
}

ReportSummary report(const ReportOptions& options) {
  WholeFile out("report", options.out, options.force, {options.use.model, options.data.path});
  const ModelContent fitted = read_model(options.use.model, ModelParts::kRegions);
  std::optional<LoadedData> loaded;
  std::string data_name = "standard input";
  if (!options.data.path.empty()) {
    loaded = read_data_for(options.data, fitted.model);
    if (options.data.path != "-") data_name = last_name_of(options.data.path);
  }
  Report made =
      make_report(fitted, loaded, data_name, last_name_of(options.use.model), computing_of(options.use));
  write_file(out.staging(), made.html);
  out.commit();
  note_cautions(fitted, made.notes);
  return {std::move(made.attention), std::move(made.notes)};
}

std::string network_svg(const Model& model) { return network_svg(ModelContent::of(model).model); }

Frame network_layout(const Model& model) { return network_layout(ModelContent::of(model).model); }

}  // namespace hopfit
