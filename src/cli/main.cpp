#include <csignal>

#include "cli/commands.hpp"
#include "cli/program.hpp"
#include "data/vector_width.hpp"
#include "hopfit/error.hpp"
#include "hopfit/session.hpp"
#include "io/file/whole_file.hpp"
#include "machine/memory.hpp"
#include "parallel/mpi/one_command.hpp"

namespace {

void tidy_and_end(int signal) {
  hopfit::TemporaryFile::remove_all_now();
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

}  // namespace

int main(int argc, char** argv) {
  using namespace hopfit;
  std::signal(SIGUSR1, [](int) { request_stop(); });
  std::signal(SIGXFSZ, SIG_IGN);  // a file size limit then reads like a full disk
  for (const int signal : {SIGINT, SIGTERM, SIGHUP, SIGPIPE}) {
    if (std::signal(signal, tidy_and_end) == SIG_IGN) std::signal(signal, SIG_IGN);  // as nohup leaves it
  }
  keep_freed_memory();
  return cli::report_errors([&] {
    cap_vector_width_from_environment();
    Session session = Session::from_launcher();
    const std::vector<std::string> words(argv + 1, argv + argc);
    const std::optional<std::string> difference = compare_commands(session, words);
    int code = cli::kExitDone;
    // The master reports before MPI ends, after which the launcher may drop its output.
    lead(session, [&] {
      code = cli::report_errors([&] {
        if (difference) throw InputError(*difference);
        return cli::run_program(cli::all_commands(), words, session);
      });
    });
    return code;
  });
}
