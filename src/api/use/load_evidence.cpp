#include "api/use/load_evidence.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "hopfit/error.hpp"
#include "io/file/text_input.hpp"
#include "io/models/uai.hpp"
#include "io/text.hpp"
#include "io/wording.hpp"

namespace hopfit {
namespace {

// Adds statements of the form NAME=LEVEL to some evidence.
class EvidenceParser {
 public:
  EvidenceParser(const Model& model, std::vector<Level>& evidence) : model_(model), evidence_(evidence) {}

  // A name or a level may itself hold an equals sign, so each is tried.
  void add(std::string_view statement, std::string_view place) {
    if (by_name_.empty()) {
      for (VariableId v = 0; v < model_.variables.size(); ++v) by_name_.emplace(model_.variables[v].name, v);
    }
    for (std::size_t at = statement.find('='); at != std::string_view::npos;
         at = statement.find('=', at + 1)) {
      const auto found = by_name_.find(trim(statement.substr(0, at)));
      if (found != by_name_.end()) return set(found->second, trim(statement.substr(at + 1)), place);
    }
    const std::string_view name = statement.substr(0, statement.find('='));
    if (name == statement)
      throw InputError(fmt::format("{}: {} is not of the form NAME=LEVEL", place, quote(statement)));
    std::vector<std::string> names(model_.variables.size());
    std::ranges::transform(model_.variables, names.begin(), &Variable::name);
    throw InputError(
        fmt::format("{}: the model has no variable {}{}", place, quote(name), suggest(name, names)));
  }

 private:
  void set(VariableId v, std::string_view label, std::string_view place) {
    const Variable& variable = model_.variables[v];
    const auto found = std::ranges::find(variable.levels, label);
    if (found == variable.levels.end()) {
      throw InputError(fmt::format("{}: {} has no level {}; its levels are {}", place, quote(variable.name),
                                   quote(label), quote_list(variable.levels)));
    }
    const auto level = static_cast<Level>(found - variable.levels.begin());
    if (evidence_[v] != kMissingLevel && evidence_[v] != level) {
      throw InputError(fmt::format("{}: {} is given two levels; keep one", place, quote(variable.name)));
    }
    evidence_[v] = level;
  }

  const Model& model_;
  std::vector<Level>& evidence_;
  std::unordered_map<std::string_view, VariableId> by_name_;
};

}  // namespace

std::vector<Level> load_evidence(const EvidenceOptions& options, const Model& model) {
  std::vector<Level> evidence(model.variables.size(), kMissingLevel);
  EvidenceParser parser(model, evidence);
  const std::string text = options.file.empty() ? "" : read_text(options.file);
  if (text.find('=') != std::string::npos) {
    const std::vector<std::string_view> lines = split_lines(text);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (!trim(lines[i]).empty()) parser.add(lines[i], fmt::format("{}, line {}", options.file, i + 1));
    }
  } else if (!options.file.empty()) {
    evidence = parse_uai_evidence(text, options.file, model.terms);
  }
  for (const std::string& statement : options.given) parser.add(statement, "--given");
  return evidence;
}

}  // namespace hopfit
