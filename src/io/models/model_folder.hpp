#pragma once

#include <filesystem>

#include "io/file/text_input.hpp"
#include "model/distribution.hpp"

namespace hopfit {

/// Writes variables.csv, parameters.csv and edges.csv into an existing folder. Throws RunError.
void write_model_folder(const Distribution& model, const std::filesystem::path& folder);

/// Reads variables.csv and parameters.csv. A parameter that is not listed is zero. Throws InputError.
/// `listed` receives the number of those that are.
Distribution read_model_folder(const std::filesystem::path& folder, std::size_t* listed = nullptr);
Distribution read_model_tables(TextInput variables_file, TextInput parameters_file,
                               std::size_t* listed = nullptr);

}  // namespace hopfit
