#pragma once

#include "data/dataset.hpp"

namespace hopfit {

/// Some columns, as part of a request. A worker reads them for itself if their source can locate() them and
/// it finds the same bits there. Otherwise the master reads and sends them.
class ShippedColumns {
 public:
  /// Reads some of those that ColumnSource::locate() described. Throws OutOfReach.
  using Reader = Columns (*)(std::span<const std::byte> address, std::span<const VariableId> some);
  /// Initialise a constant with this, beside the source.
  static bool register_reader(Reader reader) noexcept;
  /// Whether this session's workers are expected to read the source's columns for themselves.
  static bool are_within_reach(const ColumnSource& source);

  ShippedColumns() = default;
  /// Keeps a reference to `source`, and reads nothing yet.
  ShippedColumns(const ColumnSource& source, std::vector<VariableId> variables)
      : size_(variables.size()), source_(&source), variables_(std::move(variables)) {}
  /// These are always sent.
  explicit ShippedColumns(Columns columns) : size_(columns.size()), columns_(std::move(columns)) {}

  Columns load() const;
  /// Only those at these places.
  Columns load(std::span<const VariableId> some) const;

  void transfer(ByteWriter& writer) const;
  void transfer(ByteReader& reader) { reader(size_, address_, columns_); }

 private:
  std::size_t size_ = 0;
  const ColumnSource* source_ = nullptr;
  std::vector<VariableId> variables_;
  Bytes address_;
  Columns columns_;
};

}  // namespace hopfit
