#pragma once

#include <optional>

#include "data/shipped_columns.hpp"
#include "estimate/batch_fit.hpp"
#include "model/parcel.hpp"
#include "region/model_patch.hpp"

// What the master of the local fits sends, and a worker's side of them.
namespace hopfit {

/// The name of the job. Its context is a FitRows, unless it ships tables.
std::string_view fit_job_kind();

/// What all batches and all rounds of EM have in common.
struct FitRows {
  Lent<Weighting> weighting;
  Columns observed;  ///< under EM, the columns that are completed

  Columns observed_in(const RegionBatch& regions) const {
    return observed.size() > 0 ? observed.select(regions.variables) : Columns();
  }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(weighting, observed);
  }
};

struct FitRequest {
  RegionOptions options;
  std::optional<ModelPatch> patch{};  ///< to plan from; without it the master has planned `regions`
  RegionBatch regions{};
  std::optional<std::vector<RegionTables>> tables{};  ///< without them the worker counts `columns`
  ShippedColumns columns{};                           ///< of the patch's variables, or else the regions'
  Ragged<float> starts{};                             ///< for the regions that are planned from the patch

  template <class Archive>
  void transfer(Archive& archive) {
    archive(options, patch, regions, tables, columns, starts);
  }
};

}  // namespace hopfit
