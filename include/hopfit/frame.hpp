#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

namespace hopfit {

/// A table of results, as columns of equal length. Its text is the user's own, without a CSV file's escapes.
struct Frame {
  struct Column {
    using Texts = std::vector<std::string>;
    using Reals = std::vector<double>;  ///< NaN where there is none
    using Wholes = std::vector<std::int64_t>;
    using Flags = std::vector<bool>;

    std::string name;
    std::variant<Texts, Reals, Wholes, Flags> values;
  };

  std::vector<Column> columns;

  std::size_t rows() const;
  /// The values of the column with this name, such as get<double>("estimate"). Throws InputError.
  template <class Value>
  const std::vector<Value>& get(std::string_view name) const {
    return std::get<std::vector<Value>>(column(name).values);
  }
  const Column& column(std::string_view name) const;
};

}  // namespace hopfit
