#pragma once

#include "hopfit/simulate.hpp"
#include "inference/sampling/draw_sample.hpp"

// The steps of simulate(), for the driver that writes a folder.
namespace hopfit {

/// Throws InputError for levels or a strength out of range.
void check_design(const SimulateOptions& options);
Distribution random_truth(std::vector<std::string> names, const Generators& generators,
                          const SimulateOptions& options);
Sample draw_true_rows(const Distribution& truth, const SimulateOptions& options);

}  // namespace hopfit
