#include "family/choose_sites.hpp"

#include <algorithm>

#include "family/alphabets.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

template <class Matches>
std::vector<std::size_t> sequences_named(const Alignment& alignment, const Matches& matches) {
  std::vector<std::size_t> found;
  for (std::size_t s = 0; s < alignment.names.size(); ++s) {
    if (matches(std::string_view(alignment.names[s]))) found.push_back(s);
  }
  return found;
}

// By its whole name, by its name without the range, or by a beginning that no other name has.
std::size_t find_focus(const Alignment& alignment, std::string_view wanted, std::vector<std::string>& notes) {
  wanted = trim(wanted.substr(wanted.starts_with('>') ? 1 : 0));
  wanted = wanted.substr(0, wanted.find_first_of(" \t"));
  auto found = sequences_named(alignment, [&](std::string_view name) { return name == wanted; });
  if (found.empty()) {
    found = sequences_named(alignment,
                            [&](std::string_view name) { return name.substr(0, name.rfind('/')) == wanted; });
  }
  if (found.size() > 1) {
    notes.push_back(fmt::format("{} sequences are named {}. The focus is the first, {}.", found.size(),
                                quote(wanted), sequence_title(alignment, found[0])));
  }
  if (!found.empty()) return found[0];
  found = sequences_named(alignment, [&](std::string_view name) { return name.starts_with(wanted); });
  if (found.size() == 1) return found[0];
  if (found.empty()) {
    reject("--focus: {} has no sequence {}; its first is {}", alignment.source, quote(wanted),
           sequence_title(alignment, 0));
  }
  reject("--focus: {} begins the names of {} sequences, such as {} and {}; give all of one", quote(wanted),
         grouped_digits(found.size()), sequence_title(alignment, found[0]),
         sequence_title(alignment, found[1]));
}

// From NAME/START-END. A range that runs backwards is a place in a genome, which numbers no residue. Nor
// does one of another length than the sequence, since nothing tells where the missing residues were.
int first_position(std::string_view name, std::size_t residues, std::vector<std::string>& warnings) {
  constexpr std::uint64_t kLargest = 1'000'000'000;
  if (name.find('/') == std::string_view::npos) return 1;
  const std::string_view range = name.substr(name.rfind('/') + 1);
  const std::size_t dash = range.find('-');
  if (dash == std::string_view::npos) return 1;
  const auto start = parse_whole(range.substr(0, dash)), end = parse_whole(range.substr(dash + 1));
  if (!start || !end || *start > *end || *end >= kLargest) return 1;
  if (*end - *start + 1 == residues) return static_cast<int>(*start);
  warnings.push_back(fmt::format(
      "the name of the focus {} spans {}, but its row has {}, so positions count the row's residues from 1; "
      "to number them as in the whole sequence, restore its insertions or mend the range",
      quote(name), counted(*end - *start + 1, "residue"), residues));
  return 1;
}

// As in plmc, a small letter among the focus's capitals leaves its column out.
void follow_focus(const Alignment& alignment, std::size_t chosen, const MatchColumns& columns, Sites& sites,
                  std::vector<std::string>& warnings) {
  const std::string& sequence = alignment.sequences[chosen];
  const bool has_capitals = columns.skips_insertions || std::ranges::any_of(sequence, is_capital);
  const LetterCodes codes(sites.letters);
  Focus& focus = sites.focus;
  const std::size_t residues = sequence.size() - std::ranges::count_if(sequence, is_gap_mark);
  focus = {alignment.names[chosen], "", first_position(alignment.names[chosen], residues, warnings)};
  std::size_t column = 0;
  for (const char c : sequence) {
    const int position = focus.start + static_cast<int>(focus.residues.size());
    if (codes[c] == LetterCodes::kUnknown) {
      reject(
          "{}: the focus {} has the unknown letter {} at position {}; mend it, or give another --focus or "
          "--alphabet",
          alignment.source, sequence_title(alignment, chosen), quote({&c, 1}), position);
    }
    if (!is_gap_mark(c)) focus.residues += sites.letters[codes[c]];
    if (is_capital(c) || (is_small(c) && !has_capitals)) {
      sites.columns.push_back(column);
      sites.positions.push_back(position);
    }
    if (columns.holds(c)) ++column;
  }
}

void note_sites(const Sites& sites, std::vector<std::string>& notes) {
  const Focus& focus = sites.focus;
  std::string note = fmt::format("The sites are residues {} to {} of {}.", sites.positions.front(),
                                 sites.positions.back(), quote(focus.name));
  if (const std::size_t left = focus.residues.size() - sites.size(); left > 0)
    note += fmt::format(" Its residues in small letters were left out: {}.", left);
  if (const std::size_t left = sites.width - sites.size(); left > 0)
    note += fmt::format(" Columns in which it has no such residue were left out: {}.", left);
  notes.push_back(std::move(note));
}

}  // namespace

Sites choose_sites(const Alignment& alignment, const MatchColumns& columns, const FamilyOptions& options,
                   FitSummary& summary) {
  const Alphabet alphabet =
      options.alphabet == Alphabet::kAuto ? guess_alphabet(alignment) : options.alphabet;
  Sites sites{letters_of(alphabet, options.gaps), columns.width};
  if (options.focus.empty()) {
    for (std::size_t column = 0; column < columns.width; ++column) {
      sites.columns.push_back(column);
      sites.positions.push_back(static_cast<int>(column + 1));
    }
  } else {
    follow_focus(alignment, find_focus(alignment, options.focus, summary.notes), columns, sites,
                 summary.warnings);
  }
  if (sites.size() < 2) {
    reject("{}: {} has {}, and couplings need at least two", alignment.source,
           options.focus.empty() ? "the sequence " + sequence_title(alignment, 0) : quote(sites.focus.name),
           counted(sites.size(), "site"));
  }
  if (!options.focus.empty()) note_sites(sites, summary.notes);
  return sites;
}

}  // namespace hopfit
