#include "use/operations.hpp"

#include <algorithm>

#include "inference/exact_inference.hpp"
#include "input/named_levels.hpp"
#include "machine/memory.hpp"
#include "text/wording.hpp"

namespace hopfit {

double cells_in(double memory) {
  constexpr double kShareForTree = 0.75;  // the rest is for the answer, threads' stacks and the allocator
  if (!(memory >= 0))
    throw InputError(fmt::format("--memory is {}; give a number of gigabytes, such as 4", memory));
  const double bytes = std::clamp(kShareForTree * memory_available(), 0.0, memory * 1e9);
  return std::min(bytes / ExactInference::kBytesPerCell, kMostTreeCells);
}

void add_evidence(const Distribution& model, VariableId v, Level level, std::string_view place,
                  std::vector<Level>& evidence) {
  if (evidence[v] != kMissingLevel && evidence[v] != level)
    reject("{}: {} is given two levels; keep one", place, quote(model.variables[v].name));
  evidence[v] = level;
}

std::vector<Level> evidence_of(const Distribution& model, const Cell& given) {
  std::vector<Level> evidence(model.variables.size(), kMissingLevel);
  NamedLevels named(model.variables);
  for (const auto& [name, label] : given) {
    const VariableId v = named.variable(name, "--given");
    const std::optional<Level> level = find_level(model.variables[v], label);
    if (!level) refuse_level(model.variables[v], label, "--given");
    add_evidence(model, v, *level, "--given", evidence);
  }
  return evidence;
}

Cell name_evidence(std::span<const Level> evidence, const Distribution& model) {
  Cell named;
  for (std::size_t v = 0; v < evidence.size(); ++v) {
    const Variable& variable = model.variables[v];
    if (evidence[v] < variable.levels.size()) named.emplace_back(variable.name, variable.levels[evidence[v]]);
  }
  return named;
}

std::vector<VariableId> variables_named(const Distribution& model, std::span<const std::string> names,
                                        std::string_view place) {
  NamedLevels named(model.variables);
  std::vector<VariableId> variables;
  for (const std::string& name : names) {
    const VariableId v = named.variable(name, place);
    if (std::ranges::count(variables, v) == 0) variables.push_back(v);
  }
  return variables;
}

}  // namespace hopfit
