#include "review/patch_model.hpp"

#include <algorithm>

namespace hopfit {
namespace {

// Adds the `size` unmarked variables nearest to `start`,
// going on from the next one if its component runs out.
void mark_patch(const TermSet& terms, VariableId start, std::size_t size, std::vector<bool>& marked) {
  std::vector<VariableId> patch;
  const auto add = [&](VariableId v) {
    if (marked[v] || patch.size() == size) return;
    marked[v] = true;
    patch.push_back(v);
  };
  for (std::size_t next = 0; patch.size() < size && start < marked.size(); ++start) {
    for (add(start); next < patch.size() && patch.size() < size; ++next) {
      for (const TermId term : terms.containing(patch[next])) std::ranges::for_each(terms[term], add);
    }
  }
}

std::vector<bool> checked_variables(const TermSet& terms, std::size_t most_patches) {
  constexpr std::size_t kPatchSize = 256;
  const std::size_t count = terms.variable_count();
  std::vector<bool> marked(count, count <= 4 * kPatchSize);
  const std::size_t patches = std::clamp<std::size_t>(count / 16 / kPatchSize, 2, most_patches);
  for (std::size_t patch = 0; patch < patches; ++patch) {
    // Not a round share of the variables, which on a lattice would be its edge.
    const double share = (static_cast<double>(patch) + 0.38197) / static_cast<double>(patches);
    mark_patch(terms, static_cast<VariableId>(share * static_cast<double>(count)), kPatchSize, marked);
  }
  return marked;
}

}  // namespace

PatchModel::PatchModel(const TermSet& whole, std::size_t most_patches)
    : ModelPart(whole, checked_variables(whole, most_patches)) {}

}  // namespace hopfit
