#include "hopfit/report.hpp"

#include "api/figure.hpp"
#include "api/saved_model.hpp"
#include "input/data_content.hpp"
#include "io/file/output_file.hpp"
#include "io/file/whole_file.hpp"
#include "io/report/contact_page.hpp"
#include "io/report/groups_file.hpp"
#include "io/report/network_svg.hpp"
#include "io/report/page.hpp"
#include "parallel/crew.hpp"
#include "review/review.hpp"
#include "review/review_family.hpp"
#include "text/frame_rows.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

namespace fs = std::filesystem;

// The last part of the path only, since a page is passed on to others.
std::string last_name_of(const std::string& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return (normal.has_filename() ? normal : normal.parent_path()).filename().string();
}

Report page_with_findings(std::string page, const ReportContent& content) {
  Report report{{}, std::move(page)};
  report.verdict = content.verdict;
  for (const ReportCheck& check : content.checks) {
    if (check.verdict == ReportCheck::Verdict::kAttention)
      report.attention.push_back(check.topic + ": " + check.text + " " + check.advice);
  }
  return report;
}

ContactMap contact_map_of(const Family& family, const VariableGroups& groups) {
  if (!groups.empty()) reject("--groups colours a network, and the model of an alignment has a contact map");
  return map_contacts(family);
}

void refuse_data_for_family(const ModelContent& fitted) {
  if (fitted.family)
    reject("the report on an alignment's model takes no --data; hopfit score measures sequences");
}

Report make_report(const ModelContent& fitted, const VariableGroups& groups,
                   const std::optional<LoadedData>& loaded, std::string_view data_name, Dependence dependence,
                   const std::string& title, const Computing& computing) {
  if (fitted.family) {
    const ContactMap map = contact_map_of(*fitted.family, groups);
    ReportContent content = review_family(fitted, map);
    content.title = title;
    return page_with_findings(contact_page(fitted.model.variables, content, map), content);
  }
  ReportContent content =
      review(fitted, groups, {loaded ? &loaded->data : nullptr, data_name, dependence}, computing);
  content.title = title;
  Report report = page_with_findings(report_page(fitted.model, content), content);
  if (loaded) report.notes = loaded->notes;
  return report;
}

// Trusted data carry kNone without the user's having asked for it.
Dependence dependence_asked_of(const Data& data) {
  const DataContent& content = DataContent::of(data);
  return content.is_trusted ? Dependence::kAuto : content.options.dependence;
}

void refuse_other_formats(const fs::path& out) {
  const std::string ending = fold_case(out.extension().string());
  for (const char* other : {".pdf", ".png", ".jpg", ".jpeg", ".tif", ".tiff", ".eps", ".svg", ".docx"}) {
    if (ending != other) continue;
    reject(
        "a report is a web page, and {} would not open as one; end the name in .html, and print the page for "
        "a PDF. For the figure alone, give hopfit export a name that ends in .svg",
        quote(out.string()));
  }
}

}  // namespace

Report report(const Model& model, const std::optional<Data>& data, const std::string& title,
              const Computing& computing, Session& session, const VariableGroups& groups) {
  const ActiveSession scope(session);
  std::optional<LoadedData> loaded;
  if (data) refuse_data_for_family(ModelContent::stored(model));
  if (data) loaded = load_data_for(*data, model.variables());
  return make_report(ModelContent::stored(model), groups, loaded, "the data",
                     data ? dependence_asked_of(*data) : Dependence::kAuto, title, computing);
}

ReportSummary report(const ReportOptions& options) {
  refuse_other_formats(options.out);
  WholeFile out("report", options.out, options.force, {options.use.model, options.data.path, options.groups});
  const ModelContent fitted = read_stored_model(options.use.model, ModelParts::kAll);
  std::vector<std::string> notes;
  const VariableGroups groups = read_variable_groups(options.groups, fitted.model.variables, notes);
  std::optional<LoadedData> loaded;
  std::string data_name = "standard input";
  if (!options.data.path.empty()) {
    refuse_data_for_family(fitted);
    loaded = read_data_for(options.data, fitted.model);
    if (options.data.path != "-") data_name = last_name_of(options.data.path);
  }
  Report made = make_report(fitted, groups, loaded, data_name, options.data.dependence,
                            last_name_of(options.use.model), computing_of(options.use));
  write_file(out.staging(), made.html);
  out.commit();
  notes.insert(notes.end(), made.notes.begin(), made.notes.end());
  note_cautions(fitted, notes);
  return {std::move(made.attention), std::move(notes), std::move(made.verdict)};
}

std::string figure_of(const ModelContent& content, const VariableGroups& groups) {
  if (content.family) return contact_map_svg(contact_map_of(*content.family, groups));
  return network_svg(content.model, review_network(content, groups));
}

std::string network_svg(const Model& model, const VariableGroups& groups) {
  return figure_of(ModelContent::stored(model), groups);
}

Frame network_marks(const Model& model) {
  FrameRows<bool, bool, bool> rows("undetermined", "unstable", "differs");
  for (const NetworkEdge& edge : marked_edges(ModelContent::of(model)))
    rows.add(!edge.is_determined(), edge.is_unstable(), edge.differs);
  return rows.take();
}

Frame network_layout(const Model& model, const VariableGroups& groups) {
  const ModelContent& content = ModelContent::of(model);
  return network_layout(content.model, review_network(content, groups));
}

}  // namespace hopfit
