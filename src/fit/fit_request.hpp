#pragma once

#include <optional>

#include "data/shipped_columns.hpp"
#include "estimate/batch_fit.hpp"
#include "region/model_patch.hpp"

// What the master of the local fits sends, and a worker's side of them.
namespace hopfit {

/// The name of the job. Unless it ships tables, its context is the Weighting and then, under EM, the columns
/// that are completed, if the requests do not say where to read those.
std::string_view fit_job_kind();

struct FitRequest {
  RegionOptions options;
  std::optional<ModelPatch> patch{};  ///< to plan from; without it the master has planned `regions`
  RegionBatch regions{};
  std::optional<std::vector<RegionTables>> tables{};  ///< without them the worker counts `columns`
  ShippedColumns columns{};                           ///< of the patch's variables, or else the regions'
  std::optional<ShippedColumns> observed{};           ///< likewise, of what `columns` complete
  Ragged<float> starts{};                             ///< for the regions that are planned from the patch

  template <class Archive>
  void transfer(Archive& archive) {
    archive(options, patch, regions, tables, columns, observed, starts);
  }
};

}  // namespace hopfit
