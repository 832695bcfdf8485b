#pragma once

#include <filesystem>

#include "fit/model_content.hpp"
#include "hopfit/family.hpp"
#include "hopfit/use.hpp"
#include "input/loaded_data.hpp"

// The data files of a family's model, which may be alignments or tables. These throw InputError.
namespace hopfit {

Alignment read_sequences(const DataOptions& data);
/// A gap is a level of its own.
LoadedData read_family_table(const ModelContent& content, const DataOptions& data);
void write_sequence_scores(const Scores& scores, std::vector<std::string> names,
                           const std::filesystem::path& path);
void write_sequences(const ModelContent& content, const Data& rows, const std::filesystem::path& path);
/// For a command that takes only a table.
void refuse_alignment(const ModelContent& content, const DataOptions& data, std::string_view command);

}  // namespace hopfit
