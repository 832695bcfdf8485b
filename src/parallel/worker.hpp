#pragma once

#include "parallel/transport.hpp"

namespace hopfit {

/// Does the master's batches, job after job, until it is dismissed.
void serve(Transport& transport);

}  // namespace hopfit
