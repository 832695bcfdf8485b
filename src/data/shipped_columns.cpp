#include "data/shipped_columns.hpp"

#include <algorithm>
#include <numeric>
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
  std::vector<VariableId> all(size_);
  std::iota(all.begin(), all.end(), 0);
  return load(all);
}

Columns ShippedColumns::load(std::span<const VariableId> some) const {
  if (source_ != nullptr) {
    std::vector<VariableId> chosen(some.size());
    std::ranges::transform(some, chosen.begin(), [&](VariableId place) { return variables_[place]; });
    return source_->load(chosen);
  }
  if (address_.empty()) return columns_.select(some);
  if (located_columns_reader == nullptr) throw OutOfReach();
  return located_columns_reader(address_, some);
}

void ShippedColumns::transfer(ByteWriter& writer) const {
  writer(size_);
  if (source_ != nullptr && are_within_reach(*source_)) return writer(source_->locate(variables_), Columns());
  writer(Bytes(), load());
}

}  // namespace hopfit
