#pragma once

#include <algorithm>
#include <numeric>
#include <string>
#include <vector>

#include "fit/model_content.hpp"
#include "text/string_pool.hpp"

// What the report's tables share.
namespace hopfit {

inline constexpr std::size_t kListedRows = 2000;

/// The kListedRows of 0 to `count` - 1 that have the largest `size`, the largest first.
template <class Size>
std::vector<std::size_t> largest_first(std::size_t count, const Size& size) {
  std::vector<std::size_t> order(count);
  std::iota(order.begin(), order.end(), 0);
  const auto end = order.begin() + static_cast<std::ptrdiff_t>(std::min(count, kListedRows));
  std::ranges::partial_sort(order, end, {}, [&](std::size_t i) { return std::pair(-size(i), i); });
  order.erase(end, order.end());
  return order;
}

/// A sentence that says so if rows were left out, and which were `kept`.
std::string listing_note(std::size_t listed, std::size_t all, std::string_view kept);
/// "0.5 to 2.1" for an odds ratio, from its logarithm and that one's margin of error; a dash without a
/// margin.
std::string odds_interval_text(double estimate, double margin);

/// NaN if the model has none.
double std_error_of(const Distribution& model, std::size_t parameter);
std::span<const Status> statuses_of_term(const Distribution& model, TermId term);

/// Null if the model has none of that name.
const Frame* table_of(const ModelContent& fitted, std::string_view name);

/// Finds the terms that a model's tables name.
class TermFinder {
 public:
  explicit TermFinder(const Distribution& model);

  /// In ascending order. Empty if the user has since renamed or removed one.
  std::vector<VariableId> variables_of(std::string_view escaped_term) const;

 private:
  StringPool names_;
};

}  // namespace hopfit
