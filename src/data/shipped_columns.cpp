#include "data/shipped_columns.hpp"

#include "model/runner.hpp"

namespace hopfit {
namespace {

ShippedColumns::Reader located_columns_reader = nullptr;

}  // namespace

bool ShippedColumns::register_reader(Reader reader) noexcept {
  located_columns_reader = reader;
  return true;
}

bool ShippedColumns::are_within_reach(const ColumnSource& source) {
  const Runner* const runner = Runner::current();
  return runner != nullptr && runner->workers_read && !source.locate({}).empty();
}

Columns ShippedColumns::load() const {
  if (source_ != nullptr) return source_->load(variables_);
  if (address_.empty()) return columns_;
  if (located_columns_reader == nullptr) throw OutOfReach();
  return located_columns_reader(address_);
}

void ShippedColumns::transfer(ByteWriter& writer) const {
  if (source_ != nullptr && are_within_reach(*source_)) return writer(source_->locate(variables_), Columns());
  writer(Bytes(), load());
}

}  // namespace hopfit
