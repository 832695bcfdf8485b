#include <fmt/core.h>

#include <algorithm>

#include "api/load_evidence.hpp"
#include "cli/use_options.hpp"
#include "hopfit/words.hpp"
#include "text/json.hpp"

namespace hopfit::cli {
namespace {

bool is_exact(const QuerySummary& summary) { return summary.source == QueryOutcome::Source::kJunctionTree; }

// Calls visit(the levels, the probability) for each cell.
template <class Visit>
void for_each_joint_cell(const Frame& joint, const Visit& visit) {
  std::vector<std::string> levels(joint.columns.size() - 1);
  for (std::size_t row = 0; row < joint.rows(); ++row) {
    for (std::size_t c = 0; c < levels.size(); ++c)
      levels[c] = std::get<Frame::Column::Texts>(joint.columns[c].values)[row];
    visit(levels, std::get<Frame::Column::Reals>(joint.columns.back().values)[row]);
  }
}

std::vector<std::string> joint_variables(const Frame& joint) {
  std::vector<std::string> names(joint.columns.size() - 1);
  for (std::size_t c = 0; c < names.size(); ++c) names[c] = joint.columns[c].name;
  return names;
}

void add_joint(const QuerySummary& summary, Json& json) {
  Json::Array cells;
  for_each_joint_cell(summary.joint, [&](const std::vector<std::string>& levels, double probability) {
    cells.push_back(Json::object({{"levels", levels}, {"probability", probability}}));
  });
  json.add("joint_variables", joint_variables(summary.joint)).add("joint", std::move(cells));
  if (summary.joint_draws > 0) json.add("joint_draws", summary.joint_draws);
}

void print_joint(const Frame& joint) {
  const std::vector<std::string> names = joint_variables(joint);
  std::vector<std::size_t> widths(names.size());
  const auto widen = [&](const std::vector<std::string>& cells, double) {
    for (std::size_t c = 0; c < cells.size(); ++c) widths[c] = std::max(widths[c], cells[c].size());
  };
  const auto print_row = [&](const std::vector<std::string>& cells, const std::string& last) {
    for (std::size_t c = 0; c < cells.size(); ++c) fmt::print("{:{}}  ", cells[c], widths[c]);
    fmt::print("{}\n", last);
  };
  widen(names, 0);
  for_each_joint_cell(joint, widen);
  fmt::print("\n");
  print_row(names, "probability");
  for_each_joint_cell(joint, [&](const std::vector<std::string>& levels, double probability) {
    print_row(levels, fmt::format("{:#.6g}", probability));
  });
}

Json query_json(const QuerySummary& summary, bool with_state) {
  Json marginals = Json::object();
  Json state = Json::object();
  for (const auto& marginal : summary.marginals) {
    Json probabilities = Json::object();
    for (const auto& [level, probability] : marginal.probabilities) probabilities.add(level, probability);
    marginals.add(marginal.variable, std::move(probabilities));
    if (with_state) state.add(marginal.variable, marginal.most_probable);
  }
  Json json = Json::object({{"exact", is_exact(summary)},
                            {"method", source_name(summary.source)},
                            {"log_z", summary.log_z ? Json(*summary.log_z) : Json()}});
  if (!is_exact(summary)) json.add("reliable", summary.reliable).add("std_error", summary.std_error);
  Json evidence = Json::object();
  for (const auto& [variable, level] : summary.evidence) evidence.add(variable, level);
  json.add("evidence", std::move(evidence)).add("marginals", std::move(marginals));
  if (with_state)
    json.add("most_probable", std::move(state)).add("most_probable_log_weight", summary.state_log_weight);
  if (!summary.joint.columns.empty()) add_joint(summary, json);
  return json;
}

void print_answer_quality(const QuerySummary& summary) {
  if (is_exact(summary)) {
    fmt::print("Exact. log Z = {:.12g}\n", *summary.log_z);
    return;
  }
  fmt::print("Approximate, by {}: the junction tree needs more than --memory, or than is free.\n",
             source_name(summary.source));
  fmt::print(
      "Sampling has a standard error of at most {:.2g}, and belief propagation is within {:.2g} of it.\n",
      summary.std_error, summary.disagreement);
  fmt::print("log Z is {}.\n", summary.log_z ? fmt::format("about {:.2f}", *summary.log_z) : "out of reach");
}

void print_answer(const QuerySummary& summary, bool with_state) {
  print_answer_quality(summary);
  fmt::print("{}\n", describe_evidence(summary.evidence));
  if (with_state) {
    fmt::print("* marks the most probable state{}, whose log-weight is {:.12g}.\n",
               is_exact(summary) ? "" : " that was found", summary.state_log_weight);
  }
  std::size_t width = 0;
  for (const auto& marginal : summary.marginals) width = std::max(width, marginal.variable.size());
  for (const auto& marginal : summary.marginals) {
    fmt::print("{:{}}", marginal.variable, width);
    for (const auto& [level, probability] : marginal.probabilities) {
      fmt::print("  {}{}: {:<#9.6g}", level, with_state && level == marginal.most_probable ? "*" : "",
                 probability);
    }
    fmt::print("\n");
  }
  if (!summary.joint.columns.empty()) print_joint(summary.joint);
}

}  // namespace

Command query_command() {
  Command command("query", "Compute a model's marginals and log Z, given some evidence");
  auto& options = command.state<QueryOptions>();
  auto& json = command.state<bool>();
  add_model_argument(command, options.use.model);
  add_evidence_options(command, options.evidence);
  command.option("--most-probable", options.most_probable, "Also find the most probable state");
  command.option("--joint LIST", options.joint,
                 "Also give these variables' joint distribution: names, ranges and globs");
  command.option("--json", json, "Print JSON");
  add_use_options(command, options.use);
  command.example("hopfit query model --given Child=yes --given Asian=no");
  command.example("hopfit query model --joint Child,Age --given Asian=no");
  command.example("hopfit query network.uai --evidence network.uai.evid --most-probable --json");
  command.run = [&](Invocation&) {
    const QuerySummary summary = query(options);
    print_notes_aside(summary.notes);
    json ? fmt::print("{}", query_json(summary, options.most_probable).dump())
         : print_answer(summary, options.most_probable);
    print_warnings(summary.warnings);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli
