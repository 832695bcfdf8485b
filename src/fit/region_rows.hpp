#pragma once

#include "fit/fitted_model.hpp"
#include "text/model_rows.hpp"

namespace hopfit {

/// The words of regions.csv's `prior` column, in the order of PriorUse.
inline constexpr std::string_view kPriorNames[] = {"none", "thin", "precaution", "boundary", "ridge"};

/// regions.csv, described as in text/model_rows.hpp.
struct RegionRows {
  using Whole = std::int64_t;
  using Row = std::tuple<NameCell, Whole, Whole, Whole, Whole, std::string_view, bool, std::string_view>;

  std::size_t size() const { return fitted.regions.size(); }
  template <class Add>
  void list(std::size_t v, const Add& add) const {
    const RegionOutcome& region = fitted.regions[v];
    add(Row({fitted.model.variables[v].name}, region.interior, region.buffer,
            static_cast<Whole>(region.observations), region.iterations,
            region.interior == 0 ? "constant" : kStatusNames[static_cast<int>(region.status)], region.shrunk,
            kPriorNames[static_cast<int>(region.prior)]));
  }

  const FittedModel& fitted;
  std::vector<std::string_view> columns{"vertex",     "interior", "buffer", "rows_used",
                                        "iterations", "outcome",  "shrunk", "prior"};
};

}  // namespace hopfit
