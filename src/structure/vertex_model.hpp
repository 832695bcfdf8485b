#pragma once

#include <optional>
#include <vector>

#include "estimate/maximise.hpp"
#include "estimate/region_likelihood.hpp"
#include "structure/search_data.hpp"

namespace hopfit {

/// One term of a vertex's conditional distribution.
struct Member {
  Partners partners;
  bool required = false;
  double handicap = 0;                 ///< taken off its evidence, for being one of many more candidates
  std::vector<double> coefficients{};  ///< by the partners' feature, then the vertex's level
};

/// Is climbed by quasi-Newton steps, until one promises next to nothing.
class Roughly final : public FirstOrder {
 public:
  Roughly(Objective& inner, double tolerance) : FirstOrder(inner), tolerance_(tolerance) {}
  void measure(Point& point, PaddedMatrix* information) override;

 private:
  double tolerance_;
  std::vector<double> step_;
};

/// p(vertex | its neighbours), fitted as a pseudo-likelihood region under a faint prior on the interactions,
/// which keeps them finite. Reuses its memory.
///
/// Rows in which a neighbour is missing are left out, which is consistent if values are missing completely
/// at random. Where that would leave too few, the later neighbours get "missing" as a level instead.
class VertexModel {
 public:
  /// Keeps a reference.
  explicit VertexModel(const SearchData& data);

  /// Starts with the required edges alone.
  void start(VariableId vertex);
  /// Starts again with these members, at zero.
  void restart_with(std::vector<Member> terms);
  /// Maximises from the members' coefficients. Returns false if that failed.
  bool fit();

  /// Appends a term, after any of its edges that are not yet members.
  void add(Partners partners, double handicap);
  bool has(Partners partners) const;
  /// Sets the main effect and the members' coefficients from parameters laid out like the last fit's.
  void set_coefficients(std::span<const double> parameters);

  const SearchData& data() const { return data_; }
  VariableId vertex() const { return vertex_; }
  std::size_t free_levels() const { return intercepts_.size(); }
  std::vector<VariableId> neighbours() const;
  std::size_t parameter_count() const;

  // Of the last fit. Its parameters are the main effect's, each member's, and those of missing neighbours.
  const Word* rows() const { return weighting_.used.data(); }
  const Point& optimum() const { return point_; }
  std::span<const double> parameters() const { return std::span(point_.x).subspan(first_parameter()); }
  std::size_t first_parameter() const { return likelihood_.plan().first_parameter(); }
  Objective& objective() { return objective_; }
  /// If the vertex has many levels, the stand-in for the information; otherwise null.
  const LevelBlocks* level_blocks() const { return blocks_ ? &*blocks_ : nullptr; }
  /// Otherwise the information, factored.
  const Cholesky& information() const { return maximiser_.information; }
  /// Multiplies a vector that is laid out like optimum().x by the inverse of the one or the other.
  void solve(std::span<double> vector);
  double pattern_weight(std::size_t pattern) const { return table_.counts.patterns[pattern]; }
  /// Writes each row's pattern, any if unused. Returns the probabilities of levels 1, 2, ..., by pattern.
  std::span<const double> predict(std::vector<std::uint32_t>& row_patterns);
  /// The same probabilities at other parameters, laid out like optimum().x. They replace the last.
  std::span<const double> probabilities_at(std::span<const double> x) {
    return likelihood_.moments().feature_means(&x[first_parameter()]);
  }

  std::vector<Member> members;

 private:
  void choose_rows(std::span<const VariableId> neighbours);
  RegionShape shape_of(std::span<const VariableId> neighbours) const;
  void set_start();
  bool climb();
  void match_by_key(Planes table_planes, Planes planes, std::vector<std::uint32_t>& row_patterns);
  void match_by_hash(Planes table_planes, std::vector<const Word*> planes,
                     std::vector<std::uint32_t>& row_patterns);

  const SearchData& data_;
  VariableId vertex_ = 0;
  std::vector<double> intercepts_;
  Weighting weighting_;
  std::vector<Column> columns_;  // the neighbours, the marks of the partly missing, and last the vertex
  std::vector<VariableId> partly_missing_;  // the neighbours whose missing rows were kept
  PlanCache plans_;
  Tabulator tabulator_;
  MarginalTable table_;
  PatternIndex index_;
  std::vector<std::uint16_t> keys_;
  GaussianPrior prior_;
  RegionLikelihood likelihood_;
  Penalised objective_{likelihood_, &prior_};
  Maximiser maximiser_;
  std::optional<LevelBlocks> blocks_;
  Point point_;
};

}  // namespace hopfit
