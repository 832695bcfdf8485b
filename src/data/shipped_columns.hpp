#pragma once

#include "data/dataset.hpp"

namespace hopfit {

/// Some columns, as part of a request. A worker reads them for itself if their source can locate() them and
/// it finds the same bits there. Otherwise the master reads and sends them.
class ShippedColumns {
 public:
  /// Reads what ColumnSource::locate() described. Throws OutOfReach.
  using Reader = Columns (*)(std::span<const std::byte> address);
  /// Initialise a constant with this, beside the source.
  static bool register_reader(Reader reader) noexcept;
  /// Whether this session's workers are expected to read the source's columns for themselves.
  static bool are_within_reach(const ColumnSource& source);

  ShippedColumns() = default;
  /// Keeps a reference to `source`, and reads nothing yet.
  ShippedColumns(const ColumnSource& source, std::vector<VariableId> variables)
      : source_(&source), variables_(std::move(variables)) {}
  /// These are always sent.
  explicit ShippedColumns(Columns columns) : columns_(std::move(columns)) {}

  Columns load() const;

  void transfer(ByteWriter& writer) const;
  void transfer(ByteReader& reader) { reader(address_, columns_); }

 private:
  const ColumnSource* source_ = nullptr;
  std::vector<VariableId> variables_;
  Bytes address_;
  Columns columns_;
};

}  // namespace hopfit
