#include <array>

#include "io/csv/write_rows.hpp"
#include "io/models/impossible_file.hpp"
#include "io/models/model_folder.hpp"
#include "model/limits.hpp"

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

}  // namespace

void write_model_folder(const Distribution& model, const std::filesystem::path& folder) {
  write_rows(VariableRows(model), folder / "variables.csv");
  write_parameters(model, folder / "parameters.csv");
  write_rows(EdgeRows(model), folder / "edges.csv");
  if (!model.impossible.empty()) write_frame(impossible_frame(model), folder / kImpossibleFile);
}

}  // namespace hopfit
