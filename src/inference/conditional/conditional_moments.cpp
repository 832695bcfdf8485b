#include "inference/conditional/conditional_moments.hpp"

#include <algorithm>

#include "inference/conditional/logarithmic_pass.hpp"

namespace hopfit {
namespace {

bool pattern_bit(const std::vector<Word>& planes, std::size_t plane, std::size_t patterns,
                 std::size_t pattern) {
  return has_row(planes.data() + plane * plane_words(patterns), pattern);
}

double run_safe_pass(const ConditionalPass& pass) {
  return needs_logarithms(*pass.plan, pass.parameters) ? run_logarithmic_pass(pass) : run_pass(pass);
}

}  // namespace

bool ConditionalMoments::assign(const ConditionalModel& model, const MarginalTable& table) {
  model_ = &model;
  const std::size_t words = plane_words(table.pattern_count);
  table.pattern_columns(model.terms, model.interior, columns_);
  if (identity_ == model.identity && patterns_.count == table.pattern_count && planes_ == table.planes)
    return false;
  identity_ = nullptr;  // until the set-up is whole
  indicators_.assign(columns_, 0, words);
  patterns_.count = table.pattern_count;
  patterns_.covariates.assign((model.plan.first_parameter + 1) * words, ~Word{0});
  for (TermId t = 0; t < model.plan.first_term && words > 0; ++t) {
    indicators_.for_each_parameter(model.terms, t, nullptr, [&](std::size_t covariate, Planes planes) {
      match_level(planes, ~0U, words, &patterns_.covariates[covariate * words]);
    });
  }
  patterns_.allowed.clear();
  patterns_.holding.clear();
  patterns_.keys.clear();
  if (table.has_clamps) mark_allowed_levels();
  planes_ = table.planes;
  identity_ = model.identity;
  return true;
}

void ConditionalMoments::mark_allowed_levels() {
  const std::size_t words = plane_words(patterns_.count);
  patterns_.allowed.resize(model_->plan.level_count * words);
  for (const ConditionalPlan::Factor& factor : model_->plan.factors) {
    if (factor.first_level == ConditionalPlan::kNoLevels) continue;
    const Column& column = columns_[model_->terms[factor.term][0]];
    for (std::uint32_t level = 0; level < column.levels; ++level) {
      Word* allowed = patterns_.allowed.data() + (factor.first_level + level) * words;
      match_level(column, level, 0, words, allowed);
      for (std::size_t w = 0; w < words; ++w) allowed[w] |= column.missing()[w];
    }
  }
}

void ConditionalMoments::list_holding_covariates() {
  const ConditionalPlan& plan = model_->plan;
  const std::size_t words = plane_words(patterns_.count);
  patterns_.holding.assign(64 * words * plan.group_count, 0);
  for (const ConditionalPlan::Factor& factor : plan.factors) {
    for (std::size_t g = 1; g < factor.group_ends.size(); ++g) {
      std::uint16_t* const holding = patterns_.holding.data() + factor.first_group + g;
      for (std::size_t p = 0; p < patterns_.count; ++p)
        holding[p * plan.group_count] = factor.idle_covariate(g);
      for (std::size_t c = factor.group_ends[g - 1]; c < factor.group_ends[g]; ++c) {
        for_each_row(patterns_.covariates.data() + factor.covariates[c] * words, words,
                     [&](std::size_t p) { holding[p * plan.group_count] = c; });
      }
    }
  }
}

// Lists what holds only when a pass needs it: a star's never does.
const PatternPlanes* ConditionalMoments::patterns_for(const CovarianceTape* tape) {
  const bool scatters = tape != nullptr && tape->largest_scatter > 0;
  if (patterns_.holding.empty() && (scatters || model_->plan.table_size > 0)) list_holding_covariates();
  return &patterns_;
}

double ConditionalMoments::expect(const double* counts, const double* parameters, double* expected) {
  return run_safe_pass({&model_->plan, patterns_for(nullptr), counts, parameters, &memory_, expected});
}

double ConditionalMoments::inform(const double* counts, const double* parameters, double* expected,
                                  double* matrix, std::size_t stride) {
  const ConditionalPlan& plan = model_->plan;
  if (patterns_.count <= 1 || !plan.impossible.empty() || needs_logarithms(plan, parameters) ||
      static_cast<double>(plan.feature_count * plan.cells) > 2 * kMaxTapeSize) {
    inform_by_clamping(counts, parameters, matrix, stride);
    return expect(counts, parameters, expected);
  }
  const CovarianceTape& tape = model_->tape ? *model_->tape : model_->tape.emplace(plan);

  double* sums = sums_.filled(tape.sum_count, 0);
  const double log_z =
      run_pass({&plan, patterns_for(&tape), counts, parameters, &memory_, expected, nullptr, &tape, sums});
  unpack_information(tape, sums, matrix, stride);
  return log_z;
}

std::span<const double> ConditionalMoments::means_over(const PatternPlanes& patterns,
                                                       const double* parameters) {
  ones_.resize(std::max(ones_.size(), 64 * plane_words(patterns.count)), 1);
  means_.resize(patterns.count * model_->plan.feature_count);
  run_safe_pass({&model_->plan, &patterns, ones_.data(), parameters, &memory_, nullptr, means_.data()});
  return means_;
}

// Lists the parameters whose covariate holds in a pattern, each after its feature.
void ConditionalMoments::list_active_parameters(std::size_t pattern) {
  active_.clear();
  for (const ConditionalPlan::Factor& factor : model_->plan.factors) {
    for (std::size_t c = 0; c < factor.covariates.size(); ++c) {
      if (!pattern_bit(patterns_.covariates, factor.covariates[c], patterns_.count, pattern)) continue;
      for (std::uint32_t f = 0; f < factor.features(); ++f)
        active_.emplace_back(factor.first_feature + f, factor.parameter(f, c));
    }
  }
}

// Makes a copy of one pattern for each feature, clamped so that the feature is 1, and a last plain copy.
void ConditionalMoments::clamp_each_feature(std::size_t pattern) {
  const ConditionalPlan& plan = model_->plan;
  const TermSet& terms = model_->terms;
  clamped_.count = plan.feature_count + 1;
  const std::size_t words = plane_words(clamped_.count);
  const auto copy = [&](const std::vector<Word>& from, std::size_t planes, std::vector<Word>& to) {
    to.clear();
    for (std::size_t plane = 0; plane < planes; ++plane) {
      to.insert(to.end(), words,
                from.empty() || pattern_bit(from, plane, patterns_.count, pattern) ? ~Word{0} : 0);
    }
  };
  copy(patterns_.covariates, plan.first_parameter, clamped_.covariates);
  copy(patterns_.allowed, plan.level_count, clamped_.allowed);
  std::vector<std::uint32_t> first_level(terms.variable_count());
  for (const ConditionalPlan::Factor& factor : plan.factors) {
    if (factor.first_level != ConditionalPlan::kNoLevels)
      first_level[terms[factor.term][0]] = factor.first_level;
  }
  std::array<Level, kMaxTermSize> levels{};
  for (const ConditionalPlan::Factor& factor : plan.factors) {
    for (std::size_t f = 0, copy_index = factor.first_feature; f < factor.features(); ++f, ++copy_index) {
      terms.parameter_levels(factor.term, f, levels);
      for (std::size_t i = 0; i < terms[factor.term].size(); ++i) {
        const VariableId v = terms[factor.term][i];
        for (std::uint32_t other = 0; other < terms.levels(v); ++other) {
          if (other == levels[i]) continue;
          clamped_.allowed[(first_level[v] + other) * words + copy_index / 64] &=
              ~(Word{1} << copy_index % 64);
        }
      }
    }
  }
}

// Cov(f, g) = p(f) * (p(g | f) - p(g)). The lanes hold features, so one pattern fills the vectors.
void ConditionalMoments::inform_by_clamping(const double* counts, const double* parameters, double* matrix,
                                            std::size_t stride) {
  const std::size_t features = model_->plan.feature_count;
  for (std::size_t pattern = 0; pattern < patterns_.count; ++pattern) {
    clamp_each_feature(pattern);
    const std::span<const double> given = means_over(clamped_, parameters);
    const std::span<const double> plain = given.last(features);
    list_active_parameters(pattern);
    for (const auto& [f, row] : active_) {
      for (const auto& [g, column] : active_) {
        if (row > column) continue;
        matrix[row * stride + column] += counts[pattern] * plain[f] * (given[f * features + g] - plain[g]);
      }
    }
  }
}

}  // namespace hopfit
