#include <mpi.h>

#include <array>
#include <string>

#include "parallel/mpi/launcher.hpp"
#include "parallel/mpi/mpi_transport.hpp"

namespace hopfit {
namespace {

#ifdef OPEN_MPI
constexpr bool kOpenMpi = true;
#else
constexpr bool kOpenMpi = false;
#endif

// SimGrid's simulated MPI has no launcher to detect, and times only the thread that calls it.
#ifdef SMPI_H
constexpr bool kSimulated = true;
#else
constexpr bool kSimulated = false;
#endif

std::string mpi_library_name() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  const std::string version = text.data();
  return version.substr(0, version.find_first_of(",\n"));
}

}  // namespace

Session Session::from_launcher() {
  const std::optional<Launcher> launcher = Launcher::detect();
  if (!launcher && !kSimulated) return Session();
  if (launcher && launcher->is_foreign(kOpenMpi)) launcher->refuse(launcher->mismatch(mpi_library_name()));

  int level = 0;
  int size = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &level);
  MPI_Comm_size(MPI_COMM_WORLD, &size);
  if (launcher && size == 1 && launcher->size > 1) {
    MPI_Finalize();
    launcher->refuse(launcher->mismatch(mpi_library_name()));
  }
  return make_session(MPI_COMM_WORLD, {.owns_mpi = true, .allow_threads = !kSimulated});
}

}  // namespace hopfit
