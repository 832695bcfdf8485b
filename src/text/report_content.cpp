#include "text/report_content.hpp"

namespace hopfit {

std::string term_title(const Distribution& model, std::span<const VariableId> variables) {
  std::string title;
  for (const VariableId v : variables) title += (v == variables[0] ? "" : " × ") + model.variables[v].name;
  return title;
}

std::string levels_title(const Distribution& model, std::span<const VariableId> variables,
                         std::span<const Level> levels) {
  std::string title;
  for (std::size_t i = 0; i < variables.size(); ++i)
    title += (i == 0 ? "" : ", ") + model.variables[variables[i]].levels[levels[i]];
  return title;
}

}  // namespace hopfit
