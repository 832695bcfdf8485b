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
namespace {

Frame sequence_score_table(const Scores& scores, std::vector<std::string> names) {
  Frame::Column::Wholes rows(scores.log_weight.size());
  std::iota(rows.begin(), rows.end(), 1);
  Frame frame{{{"row", rows},
               {"pseudo_log_likelihood", scores.pseudo_log_likelihood},
               {"log_likelihood", std::vector<double>(rows.size(), NAN)},
               {"log_weight", scores.log_weight}}};
  if (!names.empty()) frame.columns.push_back({"name", std::move(names)});
  return frame;
}

}  // namespace

Scores score_family_file(const ModelContent& content, const DataOptions& data,
                         const std::filesystem::path& per_row) {
  Alignment alignment;
  Scores scores;
  if (is_alignment_file(data)) {
    if (!data.count.empty() || !data.weights.empty())
      reject("an alignment has no column for --count or --weights");
    alignment = parse_alignment(TextInput(data));
    scores = score_family(content, alignment);
  } else {
    Distribution with_gap;
    with_gap.variables = variables_with_gap(content);
    scores = score_family(content, read_data_for(data, with_gap));
  }
  if (!per_row.empty()) write_frame(sequence_score_table(scores, std::move(alignment.names)), per_row);
  return scores;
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
