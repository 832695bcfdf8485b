#pragma once

#include <memory>
#include <numeric>
#include <span>
#include <vector>

#include "data/columns.hpp"
#include "model/variable.hpp"

namespace hopfit {

/// What was decided about the order of the rows.
enum class RowOrder : std::uint8_t { kIndependent, kSorted, kSerial };

/// What each row stands for. All lists are empty when every row is one independent observation.
struct RowWeights {
  std::vector<double> counts;  ///< whole-number frequencies, possibly zero
  std::vector<double> survey;  ///< the weight of each of the row's observations, on any scale
  /// Rows with one number may depend on each other. The numbers run from 0 without gaps. Under
  /// RowOrder::kSerial they are blocks of consecutive rows, long enough to be nearly independent.
  std::vector<std::uint32_t> clusters{};
  std::vector<std::uint32_t> strata{};  ///< numbered likewise; a cluster lies within one
  RowOrder order = RowOrder::kIndependent;

  /// Appends a row that is as one of `from`, in all but its count.
  void add_like(const RowWeights& from, std::size_t row) {
    if (!from.survey.empty()) survey.push_back(from.survey[row]);
    if (!from.clusters.empty()) clusters.push_back(from.clusters[row]);
    if (!from.strata.empty()) strata.push_back(from.strata[row]);
    order = from.order;
  }

  /// Those in this many rows, leaving out those of no weight.
  double observations(std::size_t rows) const {
    if (counts.empty() && survey.empty()) return static_cast<double>(rows);
    double total = 0;
    for (std::size_t row = 0; row < rows; ++row) {
      if (survey.empty() || survey[row] > 0) total += counts.empty() ? 1 : counts[row];
    }
    return total;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(counts, survey, clusters, strata, order);
  }
};

/// Where columns come from, so that a large file need not be held whole. Safe to call from many threads.
class ColumnSource {
 public:
  virtual ~ColumnSource() = default;
  virtual Columns load(std::span<const VariableId> variables) const = 0;
  /// Where another process may read them for itself; empty if nowhere. See ShippedColumns.
  virtual Bytes locate(std::span<const VariableId> /*variables*/) const { return {}; }
};

class ColumnsInMemory final : public ColumnSource {
 public:
  explicit ColumnsInMemory(Columns columns) : columns_(std::move(columns)) {}
  Columns load(std::span<const VariableId> variables) const override { return columns_.select(variables); }

 private:
  Columns columns_;
};

/// Column v is column chosen[v] of another source.
class SelectedColumns final : public ColumnSource {
 public:
  SelectedColumns(std::shared_ptr<const ColumnSource> all, std::span<const VariableId> chosen)
      : all_(std::move(all)), chosen_(chosen.begin(), chosen.end()) {}

  Columns load(std::span<const VariableId> variables) const override { return all_->load(in_all(variables)); }
  Bytes locate(std::span<const VariableId> variables) const override {
    return all_->locate(in_all(variables));
  }

 private:
  std::vector<VariableId> in_all(std::span<const VariableId> variables) const {
    std::vector<VariableId> columns(variables.size());
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = chosen_[variables[i]];
    return columns;
  }

  std::shared_ptr<const ColumnSource> all_;
  std::vector<VariableId> chosen_;
};

/// Observations of some variables; column v belongs to variables[v].
struct Dataset {
  std::vector<Variable> variables;
  std::size_t rows = 0;
  RowWeights weights;
  std::shared_ptr<const ColumnSource> source;

  Columns load_all() const {
    std::vector<VariableId> all(variables.size());
    std::iota(all.begin(), all.end(), 0);
    return source->load(all);
  }
};

}  // namespace hopfit
