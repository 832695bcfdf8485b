#include "api/family_data.hpp"

#include <cmath>
#include <numeric>

#include "api/saved_model.hpp"
#include "family/coded_sequences.hpp"
#include "family/family_content.hpp"
#include "family/family_use.hpp"
#include "input/data_content.hpp"
#include "io/alignment/alignment_file.hpp"
#include "io/csv/write_rows.hpp"
#include "text/wording.hpp"

namespace hopfit {

Alignment read_sequences(const DataOptions& data) {
  if (!data.count.empty() || !data.weights.empty())
    reject("an alignment has no column for --count or --weights");
  return parse_alignment(TextInput(data));
}

LoadedData read_family_table(const ModelContent& content, const DataOptions& data) {
  Distribution with_gap;
  with_gap.variables = variables_with_gap(content);
  return read_data_for(data, with_gap);
}

void write_sequence_scores(const Scores& scores, std::vector<std::string> names,
                           const std::filesystem::path& path) {
  Frame::Column::Wholes rows(scores.log_weight.size());
  std::iota(rows.begin(), rows.end(), 1);
  Frame frame{{{"row", rows},
               {"pseudo_log_likelihood", scores.pseudo_log_likelihood},
               {"log_likelihood", std::vector<double>(rows.size(), NAN)},
               {"log_weight", scores.log_weight}}};
  if (!names.empty()) frame.columns.push_back({"name", std::move(names)});
  write_frame(frame, path);
}

void write_sequences(const ModelContent& content, const Data& rows, const std::filesystem::path& path) {
  const Sites& sites = family_of(content, "FASTA").sites;
  write_fasta(spelled(sites, letters_in(sites, DataContent::of(rows).loaded.data)), path);
}

void refuse_alignment(const ModelContent& content, const DataOptions& data, std::string_view command) {
  if (!content.family || !std::filesystem::is_regular_file(data.path) || !is_alignment_file(data)) return;
  reject("{} is an alignment, and hopfit {} takes a table, with the columns {} to {}", data.path, command,
         content.model.variables.front().name, content.model.variables.back().name);
}

}  // namespace hopfit
