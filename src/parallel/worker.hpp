#pragma once

#include <span>

#include "parallel/batch_job.hpp"
#include "parallel/transport.hpp"

namespace hopfit {

/// Does the master's batches, job after job, until it is dismissed.
void serve(Transport& transport, std::span<const NamedHandler> handlers);

}  // namespace hopfit
