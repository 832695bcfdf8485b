#include "api/load_evidence.hpp"

#include <fmt/core.h>

#include "input/named_levels.hpp"
#include "io/file/text_input.hpp"
#include "io/models/uai.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"
#include "use/operations.hpp"

namespace hopfit {

std::vector<Level> load_evidence(const EvidenceOptions& options, const Distribution& model) {
  std::vector<Level> evidence(model.variables.size(), kMissingLevel);
  NamedLevels named(model.variables);
  const auto add = [&](std::string_view statement, std::string_view place) {
    const auto [v, level] = named.parse(statement, place);
    add_evidence(model, v, level, place, evidence);
  };
  const std::string text = options.file.empty() ? "" : read_text(options.file);
  if (text.find('=') != std::string::npos) {
    const std::vector<std::string_view> lines = split_lines(text);
    for (std::size_t i = 0; i < lines.size(); ++i) {
      if (!trim(lines[i]).empty()) add(lines[i], fmt::format("{}, line {}", options.file, i + 1));
    }
  } else if (!options.file.empty()) {
    evidence = parse_uai_evidence(text, options.file, model.terms);
  }
  for (const std::string& statement : options.given) add(statement, "--given");
  return evidence;
}

std::string describe_evidence(std::span<const std::pair<std::string, std::string>> evidence) {
  std::string list;
  for (const auto& [name, level] : evidence) list += (list.empty() ? "" : ", ") + quote(name + "=" + level);
  return fmt::format("Evidence: {}.", list.empty() ? "none" : list);
}

}  // namespace hopfit
