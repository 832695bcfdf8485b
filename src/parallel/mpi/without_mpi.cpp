#include "hopfit/session.hpp"
#include "parallel/mpi/launcher.hpp"

namespace hopfit {

Session Session::from_launcher() {
  const std::optional<Launcher> launcher = Launcher::detect();
  if (launcher && launcher->size != 1) {
    launcher->refuse(
        "this hopfit was built without MPI, so it cannot be one of several ranks. Run it once, with "
        "--threads, "
        "or build it with -DHOPFIT_MPI=ON. Set HOPFIT_MPI=0 to run separate copies");
  }
  return Session();
}

}  // namespace hopfit
