#pragma once

#include <mpi.h>

#include <cstddef>

#include "hopfit/session.hpp"

namespace hopfit {

struct MpiSettings {
  bool owns_mpi = false;                          ///< end MPI with the session
  bool allow_threads = true;                      ///< if MPI does
  std::size_t part_bytes = std::size_t{1} << 30;  ///< MPI's counts are int, so longer messages go in parts
};

/// Every rank of the communicator calls this.
Session make_session(MPI_Comm communicator, const MpiSettings& settings);

}  // namespace hopfit
