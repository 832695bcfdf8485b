#include "io/csv/csv_writer.hpp"
#include "io/file/output_file.hpp"
#include "io/models/exports.hpp"
#include "model/coding.hpp"
#include "text/escape.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

std::string cell_label(const Distribution& model, TermId term, std::size_t cell) {
  std::string label;
  for_each_level_in_cell(model.variables, model.terms[term], cell,
                         [&](VariableId v, const std::string& level) {
                           if (v != model.terms[term].front()) label += ':';
                           append_escaped(label, level);
                         });
  return label;
}

// Writes each term's sum-to-zero table, or only its last cell.
void write_term_tables(const Distribution& model, const std::filesystem::path& path, bool last_cell_only) {
  if (!model.impossible.empty())
    reject("the model has impossible cells, which no finite parameters express; export it as .uai");
  std::vector<double> centred = model.parameters;
  centre(model.terms, uniform_frequencies(model.terms), centred);
  write_csv(path, "term,levels,estimate", model.terms.size(),
            [&](CsvText& csv, std::size_t first, std::size_t last) {
              std::vector<double> table;
              for (auto term = static_cast<TermId>(first); term < last; ++term) {
                sum_to_zero_table(model.terms, term, centred, table);
                const std::string label = escaped_term(model.variables, model.terms[term]);
                for (std::size_t cell = last_cell_only ? table.size() - 1 : 0; cell < table.size(); ++cell)
                  csv.text(label).text(cell_label(model, term, cell)).number(table[cell]).end_row();
              }
            });
}

}  // namespace

void write_sum_to_zero(const Distribution& model, const std::filesystem::path& path) {
  write_term_tables(model, path, false);
}

// The product of the spins is +1 in a table's last cell, so that cell is the coefficient.
void write_spin_coding(const Distribution& model, const std::filesystem::path& path) {
  for (const Variable& variable : model.variables) {
    if (variable.levels.size() <= 2) continue;
    reject("spin coding needs two levels, and {} has {}; use --format sum-to-zero", quote(variable.name),
           variable.levels.size());
  }
  write_term_tables(model, path, true);
}

void write_generators(const Distribution& model, const std::filesystem::path& path) {
  CsvText csv;
  for (TermId term = 0; term < model.terms.size(); ++term) {
    if (!model.terms.is_generator(term)) continue;
    for (const VariableId v : model.terms[term]) csv.text(model.variables[v].name);
    csv.end_row();
  }
  write_file(path, csv.view());
}

}  // namespace hopfit
