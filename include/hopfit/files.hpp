#pragma once

#include <map>
#include <string>

#include "hopfit/data.hpp"
#include "hopfit/model.hpp"
#include "hopfit/terms.hpp"
#include "hopfit/use.hpp"

// Values from files, and back. All throw the errors of hopfit/error.hpp.
namespace hopfit {

/// Every column that the options allow, of a CSV file or a packed one.
Data read_data(const DataOptions& options);
/// From whichever of a model file, formula, graph and lattice the options give.
Terms read_terms(const ModelOptions& options);

/// From a model folder of any release, or from a .uai file.
Model load_model(const std::string& path);
/// Writes a model folder, which appears whole. It replaces one only with `force`.
void save_model(const Model& model, const std::string& folder, bool force = false);
/// Returns the format that was written.
ExportFormat export_model(const Model& model, const std::string& path,
                          ExportFormat format = ExportFormat::kByExtension, bool force = false);
/// The same, and adds any warning about what was written to `notes`.
ExportFormat export_model(const Model& model, const std::string& path, ExportFormat format, bool force,
                          std::vector<std::string>& notes);

/// The files of a model folder, by name, for a caller that stores them in its own way.
using ModelFiles = std::map<std::string, std::string>;
ModelFiles to_files(const Model& model);
Model from_files(const ModelFiles& files);

}  // namespace hopfit
