#pragma once

#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "hopfit/session.hpp"
#include "options/option_table.hpp"

namespace hopfit::cli {

inline constexpr int kExitDone = 0;
inline constexpr int kExitFailed = 1;
inline constexpr int kExitBadInput = 2;
inline constexpr int kExitInterrupted = 75;

/// What a command runs with. It runs on the master only, so it prints to standard output freely.
struct Invocation {
  Session& session;
  Json settings;  ///< every option, as resolved from the defaults, --config and the command line
};

/// A command as a table, from which its parsing, --help, --config keys and record in run.json all follow:
///
///     Command command("pack", "Store data in a form that is quick to read");
///     auto& options = command.state<PackOptions>();
///     command.option("DATA", options.data.path, "The CSV file").required();
///     command.option("--out FILE", options.out, "The packed file").required();
///     command.example("hopfit pack data.csv --out data.hpk");
///     command.run = [&options](Invocation& call) { ...; return kExitDone; };
///
/// Every command also takes --threads and --config.
class Command : public OptionTable {
 public:
  Command(std::string command_name, std::string command_summary)
      : name(std::move(command_name)), summary(std::move(command_summary)) {}

  void example(std::string line) { examples.push_back(std::move(line)); }
  std::string help() const;

  std::string name;
  std::string summary;
  std::string details;  ///< more for the command's own --help
  std::string needs;    ///< for its usage line: what it needs besides the required() options
  std::vector<std::string> examples;
  std::function<int(Invocation&)> run;  ///< returns the exit code
};

}  // namespace hopfit::cli
