#pragma once

#include <filesystem>

#include "family/family.hpp"
#include "fit/model_content.hpp"

// The model folder of an alignment, whose numbers are numpy's arrays.
namespace hopfit {

/// Those that are not in every model folder.
std::vector<std::string> family_files();
void write_family_arrays(const Family& family, const std::filesystem::path& folder);

/// As family_content() gives it. Throws InputError.
ModelContent read_family_folder(const std::filesystem::path& folder, Json run);

}  // namespace hopfit
