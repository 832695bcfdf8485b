#include "cli/program.hpp"

#include <fmt/core.h>

#include <chrono>
#include <cstdio>

#include "cli/arguments.hpp"
#include "cli/progress_bar.hpp"
#include "hopfit/error.hpp"
#include "parallel/failure.hpp"
#include "text/wording.hpp"

namespace hopfit::cli {
namespace {

std::string overview(const std::vector<Command>& commands) {
  std::string text =
      "hopfit fits discrete Markov random fields and log-linear models to categorical data.\n"
      "Usage: hopfit COMMAND [OPTIONS]\n\nCommands:\n";
  for (const Command& command : commands) text += fmt::format("  {:<10}{}\n", command.name, command.summary);
  return text +
         "\nThe same command runs alone, under mpirun and under srun.\n"
         "'hopfit COMMAND --help' gives its options and examples; 'hopfit --version' gives the version.\n";
}

Command& find_command(std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string> names;
  for (Command& command : commands) {
    if (command.name == name) return command;
    names.push_back(command.name);
  }
  const std::string near = suggest(name, names);
  throw InputError(
      fmt::format("there is no command {}{}", quote(name), near.empty() ? "; see 'hopfit --help'" : near));
}

/// Shows the session's progress on standard error while it lives.
class ProgressDisplay {
 public:
  explicit ProgressDisplay(Session& session) : session_(session), bar_(terminal_width(session.ranks() > 1)) {
    session.on_progress([this](const Progress& progress) {
      const std::chrono::duration<double> now = std::chrono::steady_clock::now().time_since_epoch();
      std::fputs(bar_.update(progress, now.count()).c_str(), stderr);
    });
  }
  ProgressDisplay(const ProgressDisplay&) = delete;
  ProgressDisplay& operator=(const ProgressDisplay&) = delete;
  ~ProgressDisplay() {
    session_.on_progress(nullptr);
    std::fputs(bar_.erase().c_str(), stderr);
  }

 private:
  Session& session_;
  ProgressBar bar_;
};

// Unlike fmt::print, this cannot throw, so a full or closed standard error leaves the exit code as it is.
void print_error(const std::string& text) { std::fputs(text.c_str(), stderr); }

int run_command(Command& command, const std::vector<std::string>& words, Session& session) {
  int& threads = command.state<int>();
  command.option("--threads T", threads, "Threads on each rank [the cores allowed, or the rank's share]");
  command.option("--config FILE.toml", command.state<std::string>(),
                 "Any of these options; the command line wins");
  const std::optional<Arguments> arguments = parse_command_line(command, words);
  if (!arguments) {
    fmt::print("{}", command.help());
    return kExitDone;
  }
  apply_arguments(command, *arguments);
  session.set_threads(threads);
  threads = session.threads();
  const ProgressDisplay display(session);
  Invocation call{session, command.settings()};
  return command.run(call);
}

}  // namespace

int run_program(std::vector<Command> commands, std::vector<std::string> words, Session& session) {
  if (words.size() == 2 && words.front() == "help") words = {words.back(), "--help"};
  if (words.empty()) {
    print_error(overview(commands));
    return kExitBadInput;
  }
  const std::string& first = words.front();
  if (first == "--help" || first == "-h" || first == "help" || first == "--version") {
    fmt::print("{}", first == "--version" ? "hopfit " HOPFIT_VERSION "\n" : overview(commands));
    return kExitDone;
  }
  return run_command(find_command(commands, first), {words.begin() + 1, words.end()}, session);
}

int report_errors(const std::function<int()>& action) {
  try {
    const int code = action();
    if (std::fflush(stdout) != 0) throw RunError("cannot write to standard output");
    return code;
  } catch (const AlreadyFinished& finished) {
    fmt::print("{}\n", finished.what());
    return kExitDone;
  } catch (const Interrupted& stop) {
    print_error(fmt::format("hopfit: {}\n", stop.what()));
    return kExitInterrupted;
  } catch (...) {
    const Failure failure = Failure::from(std::current_exception());
    print_error(fmt::format("hopfit: error: {}\n", failure.message));
    return failure.bad_input ? kExitBadInput : kExitFailed;
  }
}

}  // namespace hopfit::cli
