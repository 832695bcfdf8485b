#pragma once

#include <filesystem>

#include "fit/model_content.hpp"

// The files of a model folder that describe its fit and its selection. A reader passes over an absent file.
namespace hopfit {

void write_regions(const ModelContent& content, const std::filesystem::path& folder);
void read_regions(const std::filesystem::path& folder, ModelContent& content);

void write_selection_tables(const ModelContent& content, const std::filesystem::path& folder);
void read_selection_tables(const std::filesystem::path& folder, ModelContent& content);

}  // namespace hopfit
