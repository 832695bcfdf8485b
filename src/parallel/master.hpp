#pragma once

#include "model/batch_job.hpp"
#include "parallel/crew.hpp"

namespace hopfit {

/// Shares a job's batches between the master's threads and the workers, and hands the results to the job in
/// order. On an error or a stop request it waits for the batches under way, saves them, and throws.
void run_as_master(BatchJob& job, Crew& crew);

/// Whether the master leaves all the batches to the workers.
bool master_only_hands_out(const Crew& crew);

}  // namespace hopfit
