#pragma once

#include <memory>

#include "io/dataset/data_file.hpp"

namespace hopfit {

/// A packed file as the data of a command. The counts and weights that it was packed with always apply.
std::unique_ptr<DataFile> open_packed_data(const DataOptions& options);

}  // namespace hopfit
