#include "family/coded_sequences.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "family/alphabets.hpp"
#include "family/choose_sites.hpp"
#include "machine/control.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

CodedSequences code_columns(const Alignment& alignment, const MatchColumns& columns,
                            std::span<const std::size_t> chosen, const std::string& letters) {
  constexpr std::size_t kNamed = 3;
  const LetterCodes codes(letters);
  CodedSequences coded{{chosen.size(), static_cast<std::uint32_t>(letters.size()), {}}, {}, {}};
  coded.kept.letters.reserve(alignment.sequences.size() * chosen.size());
  std::string matches;
  for (std::size_t s = 0; s < alignment.sequences.size(); ++s) {
    check_cancelled();
    const std::string& sequence = alignment.sequences[s];
    const auto unknown =
        std::ranges::find_if(sequence, [&](char c) { return codes[c] == LetterCodes::kUnknown; });
    coded.is_kept.push_back(unknown == sequence.end());
    if (coded.is_kept.back()) {
      columns.extract(sequence, matches);
      for (const std::size_t column : chosen) coded.kept.letters.push_back(codes[matches[column]]);
    } else if (coded.dropped_count() <= kNamed) {
      coded.dropped += fmt::format("{}{} in {}", coded.dropped.empty() ? "" : ", ", quote({&*unknown, 1}),
                                   sequence_title(alignment, s));
    }
  }
  if (coded.dropped_count() > kNamed)
    coded.dropped += fmt::format(" and {} more", grouped_digits(coded.dropped_count() - kNamed));
  if (coded.kept.rows() > 0) return coded;
  reject("{}: every sequence has a letter that {} lacks: {}; its letters are {}", alignment.source,
         alphabet_name(letters), coded.dropped, letters);
}

void note_reading(const Alignment& alignment, const MatchColumns& columns, const Sites& sites,
                  std::vector<std::string>& notes) {
  std::size_t small = 0;
  for (const std::string& sequence : alignment.sequences) small += std::ranges::count_if(sequence, is_small);
  if (small > 0) {
    notes.push_back(fmt::format("Small letters were {}: {}.",
                                columns.skips_insertions ? "left out as insertions" : "read as capitals",
                                grouped_digits(small)));
  }
  notes.push_back(fmt::format("The letters are those of {}, and gaps are {}.", alphabet_name(sites.letters),
                              sites.letters.starts_with('-') ? "a level" : "ignored"));
}

void note_dropped(const CodedSequences& coded, FitSummary& summary) {
  if (coded.dropped_count() == 0) return;
  summary.notes.push_back(fmt::format("Dropped {} of {} for unknown letters: {}.",
                                      grouped_digits(coded.dropped_count()),
                                      counted(coded.is_kept.size(), "sequence"), coded.dropped));
  if (coded.dropped_count() > coded.kept.rows())
    summary.warnings.emplace_back("most sequences were dropped for unknown letters; check --alphabet");
}

// The sites' columns in each way of reading sequences of this width. There are two if the focus has as many
// inserted residues as gaps.
std::vector<std::vector<std::size_t>> site_columns(const Sites& sites, std::size_t width) {
  if (width == sites.size()) {
    std::vector<std::size_t> columns(width);
    std::iota(columns.begin(), columns.end(), 0);
    return {columns};
  }
  std::vector<std::vector<std::size_t>> readings;
  if (width == sites.width) readings.push_back(sites.columns);
  if (width > 0 && width == sites.focus.residues.size()) {
    readings.emplace_back();
    for (const int position : sites.positions) readings.back().push_back(position - sites.focus.start);
  }
  return readings;
}

// Where two readings differ, the right one has the focus's letter always, or more often by a sign test.
CodedSequences closer_to_focus(const Sites& sites, CodedSequences first, CodedSequences second,
                               const std::string& source) {
  constexpr double kDeviations = 2.5;
  const LetterCodes codes(sites.letters);
  double differing = 0, for_first = 0, for_second = 0;
  for (std::size_t i = 0; i < first.kept.letters.size(); ++i) {
    if (first.kept.letters[i] == second.kept.letters[i]) continue;
    const std::uint8_t own = codes[sites.focus_letter(i % sites.size())];
    ++differing;
    for_first += first.kept.letters[i] == own ? 1 : 0;
    for_second += second.kept.letters[i] == own ? 1 : 0;
  }
  if (std::max(for_first, for_second) == differing ||
      std::abs(for_first - for_second) > kDeviations * std::sqrt(for_first + for_second))
    return std::move(for_first >= for_second ? first : second);
  reject(
      "{}: its {} columns may be the alignment's or the residues of {}, and its letters do not tell which; "
      "give only the columns of the {} sites",
      source, sites.width, quote(sites.focus.name), sites.size());
}

void require_variation(const CodedSequences& coded, const std::string& source) {
  const LetterMatrix& kept = coded.kept;
  for (std::size_t row = 1; row < kept.rows(); ++row) {
    if (!std::ranges::equal(kept.row(row), kept.row(0))) return;
  }
  reject("{} holds only one {}sequence{}; couplings need an alignment of many that differ", source,
         kept.rows() > 1 ? "distinct " : "",
         coded.dropped.empty() ? "" : " without unknown letters (" + coded.dropped + ")");
}

}  // namespace

Family code_family(const Alignment& alignment, const FamilyOptions& options, FitSummary& summary) {
  const MatchColumns columns = find_match_columns(alignment);
  Sites sites = choose_sites(alignment, columns, options, summary);
  CodedSequences coded = code_columns(alignment, columns, sites.columns, sites.letters);
  const auto is_gap = [gap = LetterCodes(sites.letters)['-']](std::uint8_t code) { return code == gap; };
  if (std::ranges::all_of(coded.kept.letters, is_gap)) reject("{} holds only gaps", alignment.source);
  require_variation(coded, alignment.source);
  note_reading(alignment, columns, sites, summary.notes);
  note_dropped(coded, summary);
  return {std::move(sites), std::move(coded.kept), {coded.is_kept.begin(), coded.is_kept.end()}};
}

CodedSequences code_for(const Sites& sites, const Alignment& alignment) {
  const MatchColumns usual = find_match_columns(alignment);
  // A few rows of A2M may have dots and no small letter.
  for (const auto& columns : {std::optional(usual), columns_read_as(alignment, !usual.skips_insertions)}) {
    if (!columns) continue;
    const auto readings = site_columns(sites, columns->width);
    const auto code = [&](std::size_t i) {
      return code_columns(alignment, *columns, readings[i], sites.letters);
    };
    if (readings.size() == 1) return code(0);
    if (readings.size() == 2) return closer_to_focus(sites, code(0), code(1), alignment.source);
  }
  reject("{}: the sequence {} has {}, and the model has {}{}; align it as the model's sequences are",
         alignment.source, sequence_title(alignment, 0), counted(usual.width, "column"),
         counted(sites.size(), "site"),
         sites.width == sites.size() ? "" : fmt::format(" among {} columns", sites.width));
}

LetterMatrix letters_in(const Sites& sites, const Dataset& data) {
  const Columns columns = data.load_all();
  const std::uint8_t gap = LetterCodes(sites.letters)['-'];
  LetterMatrix sequences{sites.size(), static_cast<std::uint32_t>(sites.letters.size()),
                         std::vector<std::uint8_t>(data.rows * sites.size())};
  for (std::size_t site = 0; site < sites.size(); ++site) {
    const std::vector<Level> levels = columns.unpack(site);
    for (std::size_t row = 0; row < data.rows; ++row)
      sequences.letters[row * sites.size() + site] = levels[row] >= sequences.levels ? gap : levels[row];
  }
  return sequences;
}

Alignment spelled(const Sites& sites, const LetterMatrix& sequences) {
  Alignment alignment;
  for (std::size_t row = 0; row < sequences.rows(); ++row) {
    alignment.names.push_back(std::to_string(row + 1));
    std::string& text = alignment.sequences.emplace_back();
    for (const std::uint8_t letter : sequences.row(row))
      text += letter == LetterMatrix::kGap ? '-' : sites.letters[letter];
  }
  return alignment;
}

}  // namespace hopfit
