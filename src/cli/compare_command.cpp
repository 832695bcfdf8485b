#include <fmt/core.h>

#include <algorithm>

#include "cli/figures.hpp"
#include "cli/use_options.hpp"
#include "hopfit/tables.hpp"
#include "text/json.hpp"

namespace hopfit::cli {
namespace {

Json comparison_json(const Comparison& comparison) {
  Json::Array models;
  for (const ComparedModel& line : comparison.models) {
    models.push_back(Json::object({{"model", line.path},
                                   {"parameters", line.parameters},
                                   {"log_likelihood", line.log_likelihood},
                                   {"deviance", line.deviance},
                                   {"df", line.df},
                                   {"aic", line.aic},
                                   {"bic", line.bic},
                                   {"nested", line.nested},
                                   {"deviance_change", line.deviance_change},
                                   {"df_change", line.df_change},
                                   {"p_value", line.p_value}}));
  }
  return Json::object({{"models", std::move(models)}});
}

void print_comparison(const Comparison& comparison) {
  std::size_t width = 5;
  for (const ComparedModel& line : comparison.models) width = std::max(width, line.path.size());
  constexpr std::string_view kLine = "{:{}}  {:>12}  {:>8}  {:>11}  {:>9}  {:>9}  {:>12}  {:>12}\n";
  fmt::print(kLine, "model", width, "deviance", "df", "change", "df change", "p", "AIC", "BIC");
  for (const ComparedModel& line : comparison.models) {
    fmt::print(kLine, line.path, width, decimals(line.deviance, 4), decimals(line.df, 0),
               decimals(line.deviance_change, 4), decimals(line.df_change, 0), digits(line.p_value, 4),
               decimals(line.aic, 2), decimals(line.bic, 2));
  }
}

}  // namespace

Command compare_command() {
  Command command("compare", "Test each model against the one before it, and give AIC and BIC");
  auto& folders = command.state<std::vector<std::string>>();
  auto& json = command.state<bool>();
  command.option("MODEL", folders, "Two or more model folders, fitted to the same data").required();
  command.option("--json", json, "Print JSON");
  command.example("hopfit compare independence pairs triples");
  command.run = [&](Invocation&) {
    const Comparison comparison = compare(folders);
    print_notes_aside(comparison.notes);
    json ? fmt::print("{}", comparison_json(comparison).dump()) : print_comparison(comparison);
    return kExitDone;
  };
  return command;
}

}  // namespace hopfit::cli
