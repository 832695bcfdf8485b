#pragma once

#include <deque>
#include <vector>

#include "hopfit/data.hpp"
#include "values.hpp"

namespace hopfit::r {

/// Views of R's columns, which must outlive it. Only text is copied, as codes.
class Columns {
 public:
  explicit Columns(SEXP data);
  Columns(const Columns&) = delete;
  Columns& operator=(const Columns&) = delete;

  /// Does not touch R.
  Data read() const { return {rows_, views_, options_}; }
  /// Whether they are factors with so few rows and cells that any exact fit is over in a moment.
  bool is_small_table() const;

 private:
  /// The column that starts at this element of the vector.
  void add(std::string name, SEXP vector, std::size_t start);
  void encode(const SEXP* strings, ColumnView& view);

  std::size_t rows_ = 0;
  std::vector<ColumnView> views_;
  std::deque<std::vector<int>> codes_;
  DataOptions options_;
};

}  // namespace hopfit::r
