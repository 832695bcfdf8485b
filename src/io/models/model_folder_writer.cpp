#include <array>

#include "io/csv/csv_writer.hpp"
#include "io/models/impossible_file.hpp"
#include "io/models/model_folder.hpp"
#include "model/edges.hpp"
#include "model/limits.hpp"
#include "model/scale.hpp"

namespace hopfit {
namespace {

void format_parameters(const Distribution& model, CsvText& csv, TermId first, TermId last) {
  std::array<std::string_view, kMaxTermSize> names;
  std::array<std::string_view, kMaxTermSize> levels;
  std::array<Level, kMaxTermSize> at{};
  for (TermId t = first; t < last; ++t) {
    const auto term = model.terms[t];
    for (std::size_t p = model.terms.offset(t); p < model.terms.offset(t + 1); ++p) {
      model.terms.parameter_levels(t, p - model.terms.offset(t), at);
      for (std::size_t i = 0; i < term.size(); ++i) {
        names[i] = model.variables[term[i]].name;
        levels[i] = model.variables[term[i]].levels[at[i]];
      }
      csv.names({names.data(), term.size()}).names({levels.data(), term.size()}).number(model.parameters[p]);
      if (!model.std_errors.empty()) csv.number(model.std_errors[p]);
      if (!model.statuses.empty()) csv.text(kStatusNames[static_cast<std::size_t>(model.statuses[p])]);
      csv.end_row();
    }
  }
}

void write_variables(const Distribution& model, const std::filesystem::path& path) {
  const bool with_scales = declares_scales(model.variables);
  const auto format = [&](CsvText& csv, auto first, auto last) {
    for (auto v = static_cast<VariableId>(first); v < last; ++v) {
      const auto& [name, levels, scale, scores] = model.variables[v];
      for (std::size_t l = 0; l < std::max<std::size_t>(levels.size(), 1); ++l) {
        csv.name(name).name(levels.empty() ? "" : levels[l]);
        if (with_scales) {
          csv.text(kScaleNames[static_cast<int>(scale)]);
          scores.empty() ? csv.text("") : csv.number(scores[l]);
          const std::optional<double> share = model.share(v, l);
          share ? csv.number(*share) : csv.text("");
        }
        csv.end_row();
      }
    }
  };
  write_csv(path, with_scales ? "variable,level,scale,score,share" : "variable,level", model.variables.size(),
            format);
}

void write_parameters(const Distribution& model, const std::filesystem::path& path) {
  std::string header = "term,levels,estimate";
  if (!model.std_errors.empty()) header += ",std_error";
  if (!model.statuses.empty()) header += ",status";
  const std::size_t terms_per_chunk = 4096 * model.terms.size() / (model.parameters.size() + 1) + 1;
  const auto format = [&](CsvText& csv, auto first, auto last) {
    format_parameters(model, csv, first, last);
  };
  write_csv(path, header, model.terms.size(), format, terms_per_chunk);
}

void write_edges(const Distribution& model, const std::filesystem::path& path) {
  const std::vector<EdgeStrength> edges = edge_strengths(model);
  write_csv(path, "from,to,strength,sign,weight", edges.size(), [&](CsvText& csv, auto first, auto last) {
    for (const EdgeStrength& edge : std::span(edges).subspan(first, last - first)) {
      csv.name(model.variables[edge.from].name).name(model.variables[edge.to].name).number(edge.strength);
      edge.is_binary ? csv.integer(edge.sign.value_or(0)) : csv.text("");
      (edge.sign ? csv.number(edge.weight()) : csv.text("")).end_row();
    }
  });
}

}  // namespace

void write_model_folder(const Distribution& model, const std::filesystem::path& folder) {
  write_variables(model, folder / "variables.csv");
  write_parameters(model, folder / "parameters.csv");
  write_edges(model, folder / "edges.csv");
  if (!model.impossible.empty()) write_impossible_cells(model, folder / kImpossibleFile);
}

}  // namespace hopfit
