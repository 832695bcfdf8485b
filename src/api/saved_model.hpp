#pragma once

#include <string>
#include <vector>

#include "fit/model_content.hpp"
#include "hopfit/use.hpp"

// What the commands that take a MODEL share. These throw InputError.
namespace hopfit {

/// How much of a folder to read. Each includes those before it.
enum class ModelParts : std::uint8_t { kDistribution, kRecord, kRegions, kAll };

/// From a model folder or a UAI file.
ModelContent read_model(const std::string& path, ModelParts parts = ModelParts::kDistribution);
/// The same, but a family is left without its pairs and parameters.
ModelContent read_stored_model(const std::string& path, ModelParts parts = ModelParts::kDistribution);
/// For a summary that has notes and no warnings.
void note_cautions(const ModelContent& content, std::vector<std::string>& notes);

LoadedData read_data_for(const DataOptions& options, const Distribution& model, bool to_complete = false);
inline Computing computing_of(const UseOptions& use, int sweeps = 0) {
  return {use.memory, use.seed, sweeps};
}

}  // namespace hopfit
