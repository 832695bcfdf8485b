#pragma once

namespace hopfit {

/// Whether this process has the rank variables of an srun step without being one of its ranks: it was typed
/// in the shell of `srun --pty`, whose other tasks have gone, or is in a batch job submitted from inside a
/// step.
bool only_inherits_step_variables();

}  // namespace hopfit
