#pragma once

#include <filesystem>

#include "fit/model_content.hpp"
#include "hopfit/use.hpp"

// The data files of a family's model, which may be alignments or tables. These throw InputError.
namespace hopfit {

/// Also writes each row's scores, unless `per_row` is empty.
Scores score_family_file(const ModelContent& content, const DataOptions& data,
                         const std::filesystem::path& per_row);
void write_sequences(const ModelContent& content, const Data& rows, const std::filesystem::path& path);
/// For a command that takes only a table.
void refuse_alignment(const ModelContent& content, const DataOptions& data, std::string_view command);

}  // namespace hopfit
