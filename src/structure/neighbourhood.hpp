#pragma once

#include <map>
#include <vector>

#include "structure/forward_steps.hpp"
#include "structure/screen.hpp"

namespace hopfit {

/// A vertex's conditional distribution may have this many parameters, or half as many as it has observations.
inline constexpr std::size_t kMaxVertexParameters = 2500;

/// One vertex's word on a term.
struct Finding {
  Partners partners;
  double evidence;  ///< the strictest demand on evidence that it would survive
};

struct Neighbourhood {
  std::vector<Finding> findings;
  std::vector<Finding> near_misses{};  ///< terms that it did not keep, with the evidence of their last test
  bool incomplete = false;             ///< a promising term was too large to add, or a fit failed

  template <class Archive>
  void transfer(Archive& archive) {
    archive(findings, near_misses, incomplete);
  }
};

/// Selects a vertex's terms: a screen of all variables and forward steps propose some, the model is refitted,
/// backward steps drop the weak, and so on until nothing changes. Only memory is kept between vertices.
class NeighbourhoodSearch {
 public:
  /// Keeps a reference.
  explicit NeighbourhoodSearch(const SearchData& data) : data_(data), model_(data) {}

  Neighbourhood select(VariableId vertex);
  /// Score tests of the likeliest new neighbours, given the required ones alone.
  std::vector<Proposal> rank_absent_edges(VariableId vertex);

 private:
  bool start(VariableId vertex);
  bool search(bool with_triples);
  std::vector<Partners> list_candidates(bool with_triples);
  void list_triples(std::span<const VariableId> shortlist, std::vector<Partners>& candidates);
  bool step_forward(std::span<const Partners> candidates);
  bool has_room_for(Partners partners);
  bool fit_and_prune();
  std::vector<Finding> weigh_findings();
  bool is_open(Partners partners) const;
  void note_miss(Partners partners, double evidence);

  const SearchData& data_;
  VertexModel model_;
  Residuals residuals_;
  Screen screen_;
  std::map<Partners, int> entries_;  // how often each term has been added
  std::map<Partners, double> misses_;
  double triple_handicap_ = 0;
  bool incomplete_ = false;
};

}  // namespace hopfit
