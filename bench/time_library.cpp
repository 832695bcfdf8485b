// time_library COMMAND ARGUMENTS...: the seconds of one call of the public library, on one thread. It takes
// the program's words, as far as sweep.py uses them, and two more commands:
//   table DATA --model FILE --calls N   fits a Table in memory N times, and gives the time of one
//   bytes DATA --side N [--packed]      fits a square lattice to columns of bytes, or to a Data made before
#include <fmt/core.h>

#include <charconv>
#include <fstream>
#include <functional>
#include <map>
#include <sstream>

#include "hopfit/family.hpp"
#include "hopfit/fit.hpp"
#include "hopfit/groups.hpp"
#include "hopfit/learn.hpp"
#include "hopfit/pack.hpp"
#include "hopfit/report.hpp"
#include "hopfit/simulate.hpp"
#include "hopfit/tables.hpp"
#include "hopfit/use.hpp"
#include "stopwatch.hpp"

#pragma GCC diagnostic ignored "-Wmissing-field-initializers"

namespace {

using namespace hopfit;

// Options by name, and the positional arguments, which come first, as "1" and "2".
using Words = std::map<std::string, std::string>;

Words parse(const std::vector<std::string>& arguments) {
  Words words;
  std::string name;
  for (const std::string& word : arguments) {
    if (word.starts_with("--"))
      words[name = word.substr(2)] = "";
    else
      words[name.empty() ? std::to_string(words.size() + 1) : name] = word;
  }
  return words;
}

EstimatorOptions estimator_of(Words& words) {
  const std::map<std::string, Method> methods = {{"", Method::kAuto},
                                                 {"pseudo", Method::kPseudo},
                                                 {"one-hop", Method::kHops},
                                                 {"two-hop", Method::kHops},
                                                 {"exact", Method::kExact},
                                                 {"bp", Method::kBp},
                                                 {"joint-pseudo", Method::kJointPseudo}};
  return {.method = methods.at(words["method"]),
          .hops = words["method"] == "one-hop" ? 1 : 2,
          .solver = words["solver"] == "ipf" ? Solver::kIpf : Solver::kAuto,
          .missing = words["missing"] == "em" ? Missing::kEm : Missing::kAuto,
          .refine = words.contains("refine")};
}

// A CSV file whose levels are 0, 1, ...
Table read_table(const std::string& path) {
  std::ifstream file(path);
  std::string line;
  std::getline(file, line);
  Table table;
  std::istringstream header(line);
  for (std::string name; std::getline(header, name, ',');) table.columns.push_back({.name = name});
  for (std::string row; std::getline(file, row);) {
    const char* at = row.data();
    for (Table::Column& column : table.columns) {
      int& value = column.values.emplace_back();
      at = std::from_chars(at, row.data() + row.size(), value).ptr + 1;
      while (std::ssize(column.levels) <= value)
        column.levels.push_back(std::to_string(column.levels.size()));
    }
  }
  return table;
}

double time_bytes(Words& words, Session& session) {
  const Table table = read_table(words["1"]);
  const std::size_t rows = table.columns[0].values.size();
  std::vector<std::vector<std::uint8_t>> bytes;
  std::vector<ColumnView> views;
  for (const Table::Column& column : table.columns) {
    bytes.emplace_back(column.values.begin(), column.values.end());
    views.push_back({.name = column.name, .values = {bytes.back().data(), Numbers::Type::kUint8, 1}});
  }
  const Terms terms = Terms::lattice({std::stoul(words.at("side")), std::stoul(words.at("side"))});
  const Data packed(rows, views);
  return timed([&] {
    fit(words.contains("packed") ? packed : Data(rows, views), terms, estimator_of(words), session);
  });
}

double time_command(const std::string& command, Words words) {
  Session session(1);
  const auto number = [&](const char* name) { return std::stoul(words.at(name)); };
  const ModelOptions model{.model = words["model"], .lattice = words["lattice"]};
  const EstimatorOptions estimator = estimator_of(words);
  if (command == "bytes") return time_bytes(words, session);
  if (command == "table") {
    const Table table = read_table(words["1"]);
    const std::size_t calls = number("calls");
    return timed([&] {
             for (std::size_t i = 0; i < calls; ++i) fit(table, model, estimator, session);
           }) /
           static_cast<double>(calls);
  }
  const std::string out = words["out"];
  const OutputOptions folder{.path = out, .force = true};
  DataOptions data{
      .path = words["1"], .weights = words["weights"], .cluster = words["cluster"], .by = words["by"]};
  if (words.contains("ordinal")) data.ordinal = {words["ordinal"]};
  const UseOptions use{.model = words["1"],
                       .memory = (command == "report" ? ReportOptions().use : UseOptions()).memory};
  const DataOptions rows{.path = words.contains("data") ? words["data"] : words["2"]};
  const std::map<std::string, std::function<void()>> calls = {
      {"fit",
       [&] { fit({.data = data, .model = model, .estimator = estimator, .output = folder}, session); }},
      {"learn", [&] { learn({.data = data, .output = folder}, session); }},
      {"groups", [&] { compare_groups({.data = data, .model = model, .output = folder}, session); }},
      {"couplings", [&] { couplings({.alignment = words["1"], .output = folder}, session); }},
      {"mutants", [&] { mutants({.model = words["1"], .out = out, .force = true}); }},
      {"simulate", [&] { simulate({.model = model, .rows = number("rows"), .output = folder}); }},
      {"sample", [&] { sample({.use = use, .rows = number("rows"), .out = out, .force = true}); }},
      {"score", [&] { score({.use = use, .data = rows}); }},
      {"fitted", [&] { write_fitted_counts({.use = use, .data = rows, .out = out, .force = true}); }},
      {"compare",
       [&] {
         compare({words["1"], words["2"]});
       }},
      {"query", [&] { query({.use = use}); }},
      {"impute",
       [&] {
         impute({.use = use, .data = rows, .draw = words.contains("draw"), .out = out, .force = true});
       }},
      {"pack", [&] { pack({.data = data, .out = out, .force = true}); }},
      {"export", [&] { export_model({.model = words["1"], .out = out, .force = true}); }},
      {"report", [&] { report({.use = use, .data = rows, .out = out, .force = true}); }}};
  return timed(calls.at(command));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 2) return 2;
  fmt::print("{}\n", time_command(argv[1], parse({argv + 2, argv + argc})));
}
