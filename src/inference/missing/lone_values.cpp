#include "inference/missing/lone_values.hpp"

#include <cmath>
#include <numeric>

#include "data/bit_kernels.hpp"
#include "inference/score_kernels.hpp"

namespace hopfit {

LoneValues::LoneValues(const LinkedFactors& factors) : levels_(factors.levels) {
  std::vector<Link> links;
  for (VariableId v = 0; v < levels_.size(); ++v) {
    const std::size_t known = odds_.size();
    links.clear();
    if (!tabulate(factors, v, links)) {
      links.clear();
      odds_.resize(known);
    }
    links_.push_back(links);
  }
  exponentiate(odds_, 0);
}

// Appends the logarithms. Returns false if a term is not a pair, or a product of odds could overflow.
bool LoneValues::tabulate(const LinkedFactors& factors, VariableId v, std::vector<Link>& links) {
  constexpr std::size_t kMostNeighbours = 64;  // with more, a value is seldom alone
  constexpr double kSafeLogarithm = 200;
  if (factors.holding[v].size() > kMostNeighbours) return false;
  double reach = 0;
  for (const std::uint32_t f : factors.holding[v]) {
    const auto scope = factors.scopes[f];
    if (scope.size() > 2) return false;
    const std::size_t own = scope[0] == v ? 0 : 1;
    const std::size_t other = scope.size() - 1 - own;
    const Link& link =
        links.emplace_back(Link{scope[other], own == other ? 1 : levels_[scope[other]], odds_.size()});
    double largest = 0;
    for (std::size_t level = 0; level < link.levels; ++level) {
      const double* const line = factors.logs[f].data() + level * factors.strides_of(f)[other];
      for (std::size_t m = 0; m < levels_[v]; ++m) {
        const double log_odds = odds_.emplace_back(line[m * factors.strides_of(f)[own]] - line[0]);
        if (!std::isfinite(log_odds)) return false;
        largest = std::max(largest, std::abs(log_odds));
      }
    }
    reach += largest;
  }
  return reach < kSafeLogarithm;
}

void LoneValues::take(const GibbsChains& rows, std::span<BlockPlane> open,
                      const std::function<void(const Value&)>& visit) const {
  std::vector<double> product;
  std::vector<Level> around;
  for (VariableId v = 0; v < open.size(); ++v) {
    const std::span<const Link> links = links_[v];
    if (links.empty()) continue;
    BlockPlane lone = open[v];
    for (const Link& link : links) lone = link.variable == v ? lone : lone & ~open[link.variable];
    open[v] = open[v] ^ lone;
    const std::size_t levels = levels_[v];
    product.resize(levels);
    around.resize(links.size());
    for_each_row(lone.data(), kBlockWords, [&](std::size_t row) {
      for (std::size_t i = 0; i < links.size(); ++i) {
        around[i] = links[i].variable == v ? 0 : rows.level(links[i].variable, row);
        const double* const factor = odds(links[i], around[i], levels);
        for (std::size_t m = 0; m < levels; ++m) product[m] = i == 0 ? factor[m] : product[m] * factor[m];
      }
      visit({v, row, product, std::reduce(product.begin(), product.end()), around});
    });
  }
}

}  // namespace hopfit
