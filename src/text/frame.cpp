#include "hopfit/frame.hpp"

#include <algorithm>

#include "text/wording.hpp"

namespace hopfit {

std::size_t Frame::rows() const {
  return columns.empty() ? 0
                         : std::visit([](const auto& values) { return values.size(); }, columns[0].values);
}

const Frame::Column& Frame::column(std::string_view name) const {
  const auto found = std::ranges::find(columns, name, &Column::name);
  if (found == columns.end()) reject("the table has no column {}", quote(name));
  return *found;
}

}  // namespace hopfit
