#pragma once

#include <string>

#include "hopfit/use.hpp"
#include "model/model.hpp"

// What the commands that take a MODEL share. These throw InputError.
namespace hopfit {

/// From a model folder or a UAI file.
Model load_model(const std::string& path);

/// The cells of junction tree that `memory` gigabytes hold.
double cells_in(double memory);

}  // namespace hopfit
