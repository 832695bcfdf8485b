#include "hopfit/model.hpp"

#include <algorithm>
#include <utility>

#include "fit/model_content.hpp"
#include "fit/node_table.hpp"
#include "fit/region_rows.hpp"
#include "input/memory_source.hpp"
#include "machine/stopwatch.hpp"
#include "model/edges.hpp"
#include "model/limits.hpp"
#include "options/shared_options.hpp"
#include "parallel/crew.hpp"
#include "text/escape.hpp"
#include "text/frame_rows.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

using Text = std::string;

// Calls visit(the term's variables, their levels) for each parameter in turn.
template <class Visit>
void for_each_parameter(const TermSet& terms, const Visit& visit) {
  std::array<Level, kMaxTermSize> levels{};
  for (TermId t = 0; t < terms.size(); ++t) {
    for (std::size_t index = 0; index < terms.parameter_count(t); ++index) {
      terms.parameter_levels(t, index, levels);
      visit(terms[t], levels);
    }
  }
}

Frame parameter_frame(const Distribution& model) {
  FrameRows<Text, Text> rows("term", "levels");
  rows.reserve(model.parameters.size());
  for_each_parameter(model.terms, [&](std::span<const VariableId> term, std::span<const Level> at) {
    std::string names, levels;
    for (std::size_t i = 0; i < term.size(); ++i) {
      names.append(i == 0 ? "" : ":").append(model.variables[term[i]].name);
      levels.append(i == 0 ? "" : ":").append(model.variables[term[i]].levels[at[i]]);
    }
    rows.add(std::move(names), std::move(levels));
  });
  Frame frame = rows.take();
  frame.columns.push_back({"estimate", model.parameters});
  if (!model.std_errors.empty()) frame.columns.push_back({"std_error", model.std_errors});
  Frame::Column::Texts statuses;
  for (const Status status : model.statuses) statuses.emplace_back(kStatusNames[static_cast<int>(status)]);
  if (!statuses.empty()) frame.columns.push_back({"status", std::move(statuses)});
  return frame;
}

Frame unescaped(Frame frame) {
  for (Frame::Column& column : frame.columns) {
    if (auto* texts = std::get_if<Frame::Column::Texts>(&column.values))
      std::ranges::transform(*texts, texts->begin(), unescape);
  }
  return frame;
}

}  // namespace

ModelContent content_of(FittedModel fitted) {
  ModelContent content{std::move(fitted)};
  if (!content.coefficients.columns.empty())
    content.tables["coefficients"] = std::exchange(content.coefficients, {});
  if (content.record.equations == "failed") content.cautions.emplace_back(kFailedFit);
  return content;
}

Json ModelContent::run_json() const { return run_json(options ? options() : Json::object()); }

Json ModelContent::run_json(const Json& settings) const {
  if (!stored_run.is_null()) return stored_run;
  Json run = begin_run_record(settings);
  if (model.log_scale != 0) run.add("log_scale", model.log_scale);
  if (record.method.empty()) return run;
  RunRecord noted = record;
  noted.notes = summary.notes;
  noted.add_to(run);
  return run;
}

Model fit(const Data& data, const Terms& terms, const EstimatorOptions& estimator, Session& session) {
  const ActiveSession scope(session);
  const Stopwatch clock;
  ModelContent content = fit_content(load_problem(data, terms), estimator, Ship::kAuto, session);
  content.options = [estimator] { return settings_of(estimator); };
  content.summary.seconds = clock.total();
  return std::move(content).into_value();
}

FitForecast forecast_fit(const Data& data, const Terms& terms, const EstimatorOptions& estimator,
                         Session& session) {
  return forecast_fit([&] { return load_problem(data, terms); }, estimator, Ship::kAuto, session);
}

const std::vector<Variable>& Model::variables() const { return content_->model.variables; }
const FitSummary& Model::summary() const { return content_->summary; }
std::string Model::run_json() const { return content_->run_json().dump(); }
std::span<const double> Model::estimates() const { return content_->in_full().model.parameters; }
std::span<const double> Model::std_errors() const { return content_->model.std_errors; }

ParameterIndex Model::parameter_index() const {
  ParameterIndex index{{0}, {}, {}};
  for_each_parameter(content_->in_full().model.terms,
                     [&](std::span<const VariableId> term, std::span<const Level> at) {
                       index.variables.insert(index.variables.end(), term.begin(), term.end());
                       std::ranges::copy(at.first(term.size()), std::back_inserter(index.levels));
                       index.starts.push_back(index.variables.size());
                     });
  return index;
}

std::vector<std::vector<std::uint32_t>> Model::generators() const {
  const TermSet& terms = content_->in_full().model.terms;
  std::vector<std::vector<std::uint32_t>> lists;
  for (TermId t = 0; t < terms.size(); ++t) {
    if (terms.is_generator(t)) lists.emplace_back(terms[t].begin(), terms[t].end());
  }
  return lists;
}

std::vector<Edge> Model::edges() const {
  std::vector<Edge> edges;
  for (const EdgeStrength& edge : edge_strengths(content_->in_full().model))
    edges.push_back({edge.from, edge.to, edge.weight(), edge.sign.has_value()});
  return edges;
}

std::vector<std::string> Model::table_names() const {
  std::vector<std::string> names{"variables", "parameters", "edges"};
  if (!content_->model.impossible.empty()) names.emplace_back("impossible");
  if (content_->nodes) names.emplace_back("nodes");
  if (!content_->regions.empty()) names.emplace_back("regions");
  for (const auto& [name, frame] : content_->tables) names.push_back(name);
  return names;
}

Frame Model::table(std::string_view name) const {
  if (name == "variables") return frame_of(VariableRows(content_->model));
  if (name == "parameters") return parameter_frame(content_->in_full().model);
  if (name == "edges") return frame_of(EdgeRows(content_->in_full().model));
  if (name == "impossible" && !content_->model.impossible.empty()) return impossible_frame(content_->model);
  if (name == "nodes" && content_->nodes) return unescaped(content_->nodes(content_->model));
  if (name == "regions" && !content_->regions.empty()) return frame_of(RegionRows{*content_});
  const auto found = content_->tables.find(name);
  if (found == content_->tables.end())
    reject("the model has no table {}; its tables are {}", quote(name), quote_list(table_names()));
  return unescaped(found->second);
}

void keep_labels_of(const Model& model, DataOptions& options) { keep_labels_of(model.variables(), options); }

// A variable that the data lack is for the operation to refuse, or to fill.
std::vector<std::size_t> columns_needed(std::vector<std::string> names, DataOptions& options,
                                        const Model& model) {
  const Header header(kDataInMemory, std::move(names), options);
  std::vector<ColumnId> columns;
  for (const Variable& variable : model.variables()) {
    const std::string_view name = header.spelling_of(variable.name);
    if (!header.find(name)) continue;
    columns.push_back(header.variable(name, "the model"));
    if (variable.scale == Scale::kNumeric) options.numeric.push_back(header.names()[columns.back()]);
  }
  if (columns.empty()) header.variable(model.variables()[0].name, "the model");
  keep_labels_of(model, options);
  return columns_with_roles(header, std::move(columns), options);
}

}  // namespace hopfit
