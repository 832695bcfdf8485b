#include "groups/vertex_tests.hpp"

#include <algorithm>

#include "groups/score_tests.hpp"
#include "structure/evidence.hpp"

namespace hopfit {
namespace {

class VertexTester {
 public:
  VertexTester(const GroupedRows& data, VariableId v) : weighting_(data.weighting), regression_(data, v) {}

  std::vector<EndTest> run(const VertexTestRules& rules) {
    if (blocks_.empty()) return {};
    test_null(rules);
    while (free_clearest(rules.clear_evidence)) test_held();
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      if (is_free(b)) test_freed(b);
      if (blocks_[b].size == 1 && ends_[b].df == 1) estimate(b);
    }
    return std::move(ends_);
  }

 private:
  bool is_free(std::size_t b) const { return regression_.is_free(blocks_[b].first); }

  void test_null(const VertexTestRules& rules) {
    regression_.fit();
    const ScoreTests scores(regression_, weighting_, blocks_);
    std::vector<std::vector<float>> resampled = scores.resample(rules.resamples, rules.seed);
    for (const ScoreTests::Test& test : scores.tests()) {
      const std::size_t b = ends_.size();
      ends_.push_back({.term = blocks_[b].term,
                       .df = static_cast<std::uint32_t>(test.df),
                       .ratio = test.ratio,
                       .null_ratio = test.ratio,
                       .resampled = std::move(resampled[b])});
    }
  }

  bool free_clearest(double least) {
    const NodeRegression::Block* clearest = nullptr;
    for (std::size_t b = 0; b < blocks_.size(); ++b) {
      const double evidence =
          is_free(b) || ends_[b].df == 0 ? 0 : evidence_of(ends_[b].ratio * ends_[b].df, ends_[b].df);
      if (evidence <= least) continue;
      least = evidence;
      clearest = &blocks_[b];
    }
    if (clearest != nullptr) regression_.set_free(*clearest, true);
    return clearest != nullptr;
  }

  void test_held() {
    regression_.fit();
    std::vector<NodeRegression::Block> held;
    std::ranges::copy_if(blocks_, std::back_inserter(held),
                         [&](const auto& block) { return !regression_.is_free(block.first); });
    const std::vector<ScoreTests::Test> tests = ScoreTests(regression_, weighting_, held).tests();
    for (std::size_t b = 0, next = 0; b < blocks_.size(); ++b) {
      if (!is_free(b)) ends_[b].ratio = tests[next++].ratio;
    }
  }

  // Refits a copy with the block freed or held, and tests it there.
  ScoreTests::Test refit(std::size_t b, bool frees, double& estimate) const {
    NodeRegression other = regression_;
    other.set_free(blocks_[b], frees);
    other.fit();
    estimate = other.parameters()[blocks_[b].first];
    return ScoreTests(other, weighting_, blocks_.subspan(b, 1)).tests()[0];
  }

  // A copy of another freed term adds nothing to it, and then keeps the test by which it was freed.
  void test_freed(std::size_t b) {
    double zero = 0;
    if (const ScoreTests::Test test = refit(b, false, zero); test.df > 0) ends_[b].ratio = test.ratio;
  }

  void estimate(std::size_t b) {
    const ScoreTests::Test test = refit(b, true, ends_[b].difference);
    ends_[b].difference *= blocks_[b].unit;
    if (test.df == 1) ends_[b].std_error = test.std_error * blocks_[b].unit;
  }

  const Weighting& weighting_;
  NodeRegression regression_;
  std::span<const NodeRegression::Block> blocks_ = regression_.blocks();
  std::vector<EndTest> ends_;
};

}  // namespace

std::vector<EndTest> test_vertex(const GroupedRows& data, VariableId v, const VertexTestRules& rules) {
  if (data.terms.levels(v) < 2) return {};
  if (data.scores[v].is_regressed) return VertexTester(data, v).run(rules);
  std::vector<EndTest> untested;
  for (const TermId t : data.terms.containing(v)) {
    if (data.terms[t].size() > 1) untested.push_back({t});
  }
  return untested;
}

}  // namespace hopfit
