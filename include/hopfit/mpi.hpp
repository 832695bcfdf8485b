#pragma once

#include <mpi.h>

#include "hopfit/session.hpp"

namespace hopfit {

/// A session on a copy of the caller's communicator. Every rank calls this and then lead(), from the thread
/// that started MPI, and destroys the session before MPI_Finalize.
/// Below MPI_THREAD_FUNNELED each rank uses one thread.
Session make_session(MPI_Comm communicator);

}  // namespace hopfit
