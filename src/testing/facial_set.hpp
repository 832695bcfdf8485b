#pragma once

#include <gtest/gtest.h>

#include <coin/Clp_C_Interface.h>
#include <Eigen/LU>
#include <map>

#include "testing/local_fit.hpp"

// The reference for whether an estimate exists: a linear programme over every cell.
namespace hopfit::testing {

// A region's cells, for the buffer patterns that occur: their features, then an indicator of each pattern.
struct RegionDesign {
  RegionDesign(const RegionPlan& plan, const Rows& rows) {
    const auto pattern_of = [&](std::vector<Level> cell) {
      for (std::size_t v = 0; v < cell.size(); ++v) cell[v] = plan.model.interior[v] ? 0 : cell[v];
      return cell;
    };
    std::map<std::vector<Level>, std::size_t> patterns;
    for (const auto& row : rows) patterns.emplace(pattern_of(row), patterns.size());
    const TermSet& terms = plan.terms();
    const std::size_t size = plan.model.plan.parameter_count;
    for (const auto& cell : Enumeration(random_model(terms.levels(), {}, 1, 0)).states) {
      if (!patterns.contains(pattern_of(cell))) continue;
      ones.push_back({static_cast<int>(size + patterns[pattern_of(cell)])});
      for (TermId t = plan.first_term(); t < terms.size(); ++t) {
        std::vector<Level> at;
        for (const VariableId v : terms[t]) at.push_back(cell[v]);
        if (std::ranges::count(at, 0) == 0)
          ones.back().push_back(static_cast<int>(terms.parameter_at(t, at) - plan.first_parameter()));
      }
      seen.push_back(std::ranges::count(rows, cell) > 0);
    }
    width = static_cast<int>(size + patterns.size());
  }

  std::vector<std::vector<int>> ones;
  std::vector<bool> seen;
  int width;
};

// The cells that stay positive in the extended MLE (Fienberg and Rinaldo 2012). The linear programme seeks a
// direction that is zero on the seen cells, and at most -slack on the others, with most slack in [0, 1].
inline std::vector<bool> facial_set(const RegionDesign& design) {
  Clp_Simplex* programme = Clp_newModel();
  Clp_setLogLevel(programme, 0);
  const int cells = static_cast<int>(design.ones.size());
  std::vector<double> lower(design.width, -1e30);
  std::vector<double> upper(design.width, 1e30);
  std::vector<double> objective(design.width, 0);
  lower.resize(design.width + cells, 0);
  upper.resize(design.width + cells, 1);
  objective.resize(design.width + cells, -1);
  const std::vector<CoinBigIndex> no_entries(lower.size() + 1);
  Clp_loadProblem(programme, design.width + cells, 0, no_entries.data(), nullptr, nullptr, lower.data(),
                  upper.data(), objective.data(), nullptr, nullptr);
  for (int c = 0; c < cells; ++c) {
    std::vector<int> columns = design.ones[c];
    if (!design.seen[c]) columns.push_back(design.width + c);
    const std::vector<double> ones(columns.size(), 1);
    const CoinBigIndex starts[] = {0, static_cast<int>(columns.size())};
    const double least = design.seen[c] ? 0 : -1e30;
    const double most = 0;
    Clp_addRows(programme, 1, &least, &most, starts, columns.data(), ones.data());
  }
  Clp_primal(programme, 0);
  EXPECT_EQ(Clp_status(programme), 0);
  std::vector<bool> positive(cells);
  for (int c = 0; c < cells; ++c)
    positive[c] = design.seen[c] || Clp_getColSolution(programme)[design.width + c] < 0.5;
  Clp_deleteModel(programme);
  return positive;
}

// A basis of the directions that change no cell with a positive fit.
inline Eigen::MatrixXd null_space_of(const RegionDesign& design) {
  const std::vector<bool> positive = facial_set(design);
  Eigen::MatrixXd matrix = Eigen::MatrixXd::Zero(std::ssize(design.ones), design.width);
  for (int c = 0; c < matrix.rows(); ++c) {
    for (const int column : design.ones[c]) matrix(c, column) = positive[c] ? 1 : 0;
  }
  return Eigen::FullPivLU<Eigen::MatrixXd>(matrix).setThreshold(1e-9).kernel();
}

inline Eigen::VectorXd null_space_extent(const RegionDesign& design) {
  return null_space_of(design).cwiseAbs().rowwise().maxCoeff();
}

}  // namespace hopfit::testing
