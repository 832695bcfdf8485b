#include <fmt/core.h>

#include "cli/use_options.hpp"
#include "options/shared_options.hpp"
#include "text/json.hpp"

namespace hopfit::cli {
namespace {

Json score_json(const ScoreSummary& summary) {
  Json json = Json::object(
      {{"rows", summary.rows},
       {"mean_pseudo_log_likelihood", summary.mean_pseudo_log_likelihood},
       {"mean_log_likelihood", summary.mean_log_likelihood ? Json(*summary.mean_log_likelihood) : Json()},
       {"incomplete_rows", summary.incomplete_rows},
       {"impossible_rows", summary.impossible_rows}});
  if (summary.mean_log_weight) json.add("mean_log_weight", *summary.mean_log_weight);
  return json;
}

void print_score(const ScoreSummary& summary) {
  fmt::print("rows                        {}\n", summary.rows);
  fmt::print("mean pseudo-log-likelihood  {:.6f}\n", summary.mean_pseudo_log_likelihood);
  if (summary.mean_log_weight) {
    fmt::print("mean log-weight             {:.6f}\n", *summary.mean_log_weight);
    if (summary.incomplete_rows > 0)
      fmt::print("{} rows have gaps, which add nothing.\n", summary.incomplete_rows);
    return;
  }
  fmt::print("mean log-likelihood         {}\n",
             summary.mean_log_likelihood
                 ? fmt::format("{:.6f}", *summary.mean_log_likelihood)
                 : "out of reach: the junction tree needs more than --memory, or than is free");
  if (summary.incomplete_rows > 0) {
    fmt::print(
        "{} rows have missing values. They are scored on the rest, by sampling only where many adjoin.\n",
        summary.incomplete_rows);
  }
  if (summary.impossible_rows > 0)
    fmt::print("The model rules out {} rows; --per-row shows which.\n", summary.impossible_rows);
}

}  // namespace

Command score_command() {
  Command command("score", "Measure how well a model predicts some data, in nats per row");
  auto& options = command.state<ScoreOptions>();
  auto& json = command.state<bool>();
  add_model_argument(command, options.use.model);
  command.option("DATA", options.data.path, "The rows, with a column for each variable, or aligned sequences")
      .required();
  command.option("--per-row FILE", options.per_row, "Write each row's scores to this CSV file");
  add_force_option(command, options.force);
  add_resume_option(command, options.resume);
  command.option("--json", json, "Print JSON");
  add_data_options(command, options.data);
  add_use_options(command, options.use);
  command.example("hopfit score model test.csv --per-row scores.csv");
  command.run = [&](Invocation&) {
    const ScoreSummary summary = score(options);
    print_notes_aside(summary.notes);
    print_warnings(summary.warnings);
    json ? fmt::print("{}", score_json(summary).dump()) : print_score(summary);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli
