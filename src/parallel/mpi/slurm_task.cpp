#include "parallel/mpi/slurm_task.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <vector>

#include "machine/cores.hpp"

namespace hopfit {
namespace {

std::vector<std::string> command_of(int process) {
  std::ifstream file(fmt::format("/proc/{}/cmdline", process));
  std::vector<std::string> words;
  for (std::string word; std::getline(file, word, '\0');) words.push_back(word);
  return words;
}

int parent_of(int process) {
  std::ifstream file(fmt::format("/proc/{}/status", process));
  for (std::string line; std::getline(file, line);) {
    if (line.starts_with("PPid:")) return std::stoi(line.substr(5));
  }
  return 0;
}

// A task's parent has a title such as "slurmstepd: [12.batch]". No variable tells this.
bool is_batch_script(int task) {
  const std::vector<std::string> title = command_of(parent_of(task));
  return !title.empty() && title[0].starts_with("slurmstepd") && title[0].find(".batch") != std::string::npos;
}

// Unlike a wrapper, an interactive program has no script among its arguments, or gives each command a process
// group. The variable alone is not enough, since later steps inherit it; but they have no terminal.
bool was_typed_in(int task) {
  if (!environment_number("SLURM_PTY_PORT") || getpid() == task || !std::ifstream("/dev/tty")) return false;
  const std::vector<std::string> words = command_of(task);
  return getpgrp() != task || words.empty() ||
         std::all_of(words.begin() + 1, words.end(), [](const auto& word) { return word.starts_with('-'); });
}

}  // namespace

bool only_inherits_step_variables() {
  const auto task = environment_number("SLURM_TASK_PID");
  return task && (is_batch_script(*task) || was_typed_in(*task));
}

}  // namespace hopfit
