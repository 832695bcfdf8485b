#include "hopfit/report.hpp"

#include <fmt/core.h>

#include "api/problem.hpp"
#include "api/report/sections.hpp"
#include "api/saved_model.hpp"
#include "io/file/output_file.hpp"
#include "io/file/whole_file.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

namespace fs = std::filesystem;

// The last part of the path only, since a page is passed on to others.
std::string last_name_of(const std::string& path) {
  const fs::path normal = fs::absolute(path).lexically_normal();
  return (normal.has_filename() ? normal : normal.parent_path()).filename().string();
}

std::vector<std::string> model_facts(const Distribution& model, const RunRecord& run) {
  std::size_t edges = 0;
  for (TermId t = 0; t < model.terms.size(); ++t) edges += model.terms[t].size() == 2 ? 1 : 0;
  std::vector<std::string> facts{counted(model.variables.size(), "variable"), counted(edges, "edge"),
                                 counted(model.parameters.size(), "parameter")};
  if (!model.impossible.empty()) facts.emplace_back("impossible cells, which are not shown");
  if (run.method.empty()) return facts;
  facts.push_back(
      fmt::format("fitted to {} by the method {}", counted(run.observations, "observation"), run.method));
  if (const FitStatistics& fit = run.statistics; std::isfinite(fit.deviance) && std::isfinite(fit.df))
    facts.push_back(fmt::format("deviance {:.1f} on {:g} degrees of freedom", fit.deviance, fit.df));
  return facts;
}

// Returns the notes on how the data were read.
std::vector<std::string> review_data(const Distribution& model, const ReportOptions& options,
                                     ReportContent& content) {
  const LoadedData loaded = load_data_for(options.data, model.variables);
  const Weighting weighting(loaded.data.rows, loaded.data.weights);
  content.facts.push_back(
      fmt::format("checked against {} in {}", grouped_digits(weighting.observations),
                  options.data.path == "-" ? "standard input" : last_name_of(options.data.path)));
  review_margins(model, loaded.data, weighting, cells_in(options.use.memory), options.use.seed, content);
  review_absent_edges(model, loaded.data, content);
  review_row_order(loaded.data, options.use.seed, content);
  return loaded.notes;
}

}  // namespace

ReportSummary report(const ReportOptions& options) {
  WholeFile out("report", options.out, options.force, {options.use.model, options.data.path});
  ReportSummary summary;
  const Distribution model = load_model(options.use.model, summary.notes);
  const fs::path folder = options.use.model;
  const RunRecord run = RunRecord::read(folder);

  ReportContent content;
  content.title = last_name_of(options.use.model);
  content.facts = model_facts(model, run);
  review_fit(model, run, folder, content);
  if (options.data.path.empty()) {
    content.checks.push_back(
        {ReportCheck::Verdict::kUnchecked, "Fit to the data",
         "Add --data to check the margins, the missing edges and the order of the rows."});
  } else {
    std::ranges::move(review_data(model, options, content), std::back_inserter(summary.notes));
  }
  write_file(out.staging(), report_page(model, content));
  out.commit();

  for (const ReportCheck& check : content.checks) {
    if (check.verdict == ReportCheck::Verdict::kAttention)
      summary.attention.push_back(check.topic + ": " + check.text);
  }
  return summary;
}

}  // namespace hopfit
