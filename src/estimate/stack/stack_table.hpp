#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "estimate/region_plan.hpp"

namespace hopfit {

/// The tables of up to eight regions of one shape, as octets with a lane for each. Reusable.
///
/// A *row* is a combination of the arms' cases in which the centre is free. The rows' order depends on the
/// shape alone, and one that only other regions have adds an exact zero. So no lane can change another.
class StackTable {
 public:
  struct Row {
    std::array<std::uint16_t, StackPlan::kMaxArms> cases;
    std::uint16_t place;  ///< in `counts`
  };

  /// Empties the lanes. Keeps references to both.
  void begin(const RegionPlan& region, const StackPlan& plan);
  /// Adds `sign` times a table's log-likelihood to a lane's.
  void add(std::size_t lane, const MarginalTable& table, double sign);
  /// Lists the rows, once all tables are in.
  void finish();

  std::vector<Row> rows;
  std::vector<double> counts;          ///< of the rows. The first octet is a dump for patterns that are none
  std::vector<double> clamped_counts;  ///< by case; zero if the centre is free
  std::vector<double> margins;         ///< by parameter, less what the clamps fix
  std::vector<double> features;  ///< TableCounts::margins of the tables that were added with a positive sign

 private:
  void read_keys(const MarginalTable& table);
  void place_patterns(std::size_t patterns);
  void add_clamped(std::size_t lane, const MarginalTable& table, double sign);

  const RegionPlan* region_ = nullptr;
  const StackPlan* plan_ = nullptr;
  std::shared_ptr<const char> identity_;
  std::vector<Row> by_place_;
  std::vector<std::uint16_t> place_of_;  // by combination, and last for none
  std::vector<Word> occurring_;          // a bit for each combination

  // Of the last table. The next often has the same patterns.
  std::vector<Word> planes_;
  std::array<std::vector<std::uint16_t>, StackPlan::kMaxArms> keys_;
  std::vector<std::uint16_t> places_;

  std::vector<Column> columns_;
  std::vector<const Word*> key_planes_;
  std::vector<double> by_key_;
  std::vector<std::uint32_t> sums_;
};

}  // namespace hopfit
