#pragma once

#include <string>
#include <vector>

#include "hopfit/use.hpp"
#include "model/distribution.hpp"

// What the commands that take a MODEL share. These throw InputError.
namespace hopfit {

/// From a model folder or a UAI file. Adds a warning to `notes` if the folder has lost parameters.
Distribution load_model(const std::string& path, std::vector<std::string>& notes);

/// The cells of junction tree that `memory` gigabytes hold, or fewer if this process may not take so much.
double cells_in(double memory);

}  // namespace hopfit
