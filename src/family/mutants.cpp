#include "family/mutants.hpp"

#include <algorithm>
#include <cmath>

#include "family/alphabets.hpp"
#include "family/coded_sequences.hpp"
#include "family/family_content.hpp"
#include "family/site_field.hpp"
#include "parallel/crew.hpp"
#include "text/frame_rows.hpp"
#include "text/numbers.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

struct Substitution {
  std::size_t site = 0;
  std::uint8_t letter = 0;
};

// The changes in log-probability around one sequence.
class Landscape {
 public:
  Landscape(const PottsModel& model, std::vector<std::uint8_t> sequence)
      : model_(model), sequence_(std::move(sequence)), fields_(model.fields.size()) {
    for (std::size_t site = 0; site < model.sites; ++site)
      SiteField(model, site)
          .compute(sequence_, std::span(fields_).subspan(site * model.levels, model.levels));
  }

  std::uint8_t letter(std::size_t site) const { return sequence_[site]; }

  /// The sites must ascend, and have no ignored gap. Each single effect took the others' old letters.
  double effect(std::span<const Substitution> changes) const {
    double total = 0;
    for (std::size_t c = 0; c < changes.size(); ++c) {
      const auto [j, b] = changes[c];
      total += fields_[j * model_.levels + b] - fields_[j * model_.levels + letter(j)];
      for (const auto [i, a] : changes.first(c)) {
        const auto at = [table = model_.table(i, j), this](std::size_t x, std::size_t y) -> double {
          return table[x * model_.levels + y];
        };
        total += at(a, b) - at(a, letter(j)) - at(letter(i), b) + at(letter(i), letter(j));
      }
    }
    return total;
  }

 private:
  const PottsModel& model_;
  std::vector<std::uint8_t> sequence_;
  std::vector<double> fields_;
};

std::vector<std::uint8_t> starting_sequence(const Sites& sites, const std::optional<Alignment>& given) {
  if (given && given->sequences.size() > 1) {
    reject("{} holds {}; give one, on one line or under one '>NAME'", given->source,
           counted(given->sequences.size(), "sequence"));
  }
  if (given) return code_for(sites, *given).kept.letters;
  if (sites.focus.residues.empty())
    reject("the model has no focus, so name the sequence to mutate with --sequence, or fit it with --focus");
  const LetterCodes codes(sites.letters);
  std::vector<std::uint8_t> focus(sites.size());
  for (std::size_t site = 0; site < sites.size(); ++site) focus[site] = codes[sites.focus_letter(site)];
  return focus;
}

// The sequence's letter for each residue of the focus. Empty if it was not given with one for each.
std::string whole_sequence(const Sites& sites, const Landscape& landscape,
                           const std::optional<Alignment>& given) {
  if (!given) return sites.focus.residues;
  std::string residues = given->sequences.front();
  std::erase_if(residues, is_gap_mark);
  if (residues.size() != sites.focus.residues.size()) return {};
  const LetterCodes codes(sites.letters);
  for (std::size_t site = 0; site < sites.size() && !residues.empty(); ++site) {
    if (codes[residues[sites.positions[site] - sites.focus.start]] != landscape.letter(site)) return {};
  }
  return residues;
}

// Reads mutants such as "A23G" and "A23G,L40F".
class MutantReader {
 public:
  MutantReader(const Sites& sites, const Landscape& landscape, const MutantQuery& query)
      : sites_(sites),
        landscape_(landscape),
        codes_(sites.letters),
        residues_(whole_sequence(sites, landscape, query.sequence)),
        source_(query.list_source) {}

  /// Ascending. Nothing if the mutant ends the chain, or changes a residue of the focus that is no site.
  std::optional<std::vector<Substitution>> read(std::string_view mutant) {
    constexpr std::string_view kSeparators = ",;:+/ \t";
    mutant_ = mutant;
    std::vector<Substitution> changes;
    if (const std::string word = fold_case(mutant); word == "wt" || word == "wild") return changes;
    if (mutant.find_first_not_of(kSeparators) == std::string_view::npos) refuse("is empty");
    bool is_covered = true;
    for (std::size_t end = 0, start = 0;
         (start = mutant.find_first_not_of(kSeparators, end)) < mutant.size();) {
      end = mutant.find_first_of(kSeparators, start);
      is_covered &= add(mutant.substr(start, end - start), changes);
    }
    std::ranges::sort(changes, {}, &Substitution::site);
    if (std::ranges::adjacent_find(changes, {}, &Substitution::site) != changes.end())
      refuse("changes one position twice");
    return is_covered ? std::optional(std::move(changes)) : std::nullopt;
  }

 private:
  [[noreturn]] void refuse(std::string_view fault) const {
    reject("{}: the mutant {} {}; mend or remove it", source_, quote(mutant_), fault);
  }

  void check_old_letter(char named, std::uint8_t old, int position) const {
    if (old == LetterMatrix::kGap) refuse(fmt::format("is at {}, where the sequence has a gap", position));
    if (codes_[named] != old)
      refuse(fmt::format("does not match the sequence, which has {} at {}", sites_.letters[old], position));
  }

  bool add(std::string_view word, std::vector<Substitution>& changes) const {
    const auto number = word.size() < 3 ? std::nullopt : parse_whole(word.substr(1, word.size() - 2));
    if (!number || *number > INT32_MAX) refuse("is not of the form A23G, or A23G,L40F");
    const int position = static_cast<int>(*number);
    const auto found = std::ranges::lower_bound(sites_.positions, position);
    const bool is_site = found != sites_.positions.end() && *found == position;
    if (!is_site && !sites_.focus.has(position)) {
      refuse(fmt::format("lies outside the model, whose positions run from {} to {}",
                         sites_.positions.front(), sites_.positions.back()));
    }
    const std::size_t site = found - sites_.positions.begin();
    if (is_site) {
      check_old_letter(word.front(), landscape_.letter(site), position);
    } else if (!residues_.empty()) {
      check_old_letter(word.front(), codes_[residues_[position - sites_.focus.start]], position);
    }
    if (word.back() == '*') return false;
    const std::uint8_t letter = codes_[word.back()];
    if (letter >= sites_.letters.size()) refuse("has a letter that is not among " + sites_.letters);
    if (is_site) changes.push_back({site, letter});
    return is_site;
  }

  const Sites& sites_;
  const Landscape& landscape_;
  LetterCodes codes_;
  std::string residues_;
  std::string_view source_, mutant_;
};

using EffectRows = FrameRows<std::string, double>;

void add_singles(const Sites& sites, const Landscape& landscape, EffectRows& rows) {
  const std::uint8_t gap = LetterCodes(sites.letters)['-'];
  for (std::size_t site = 0; site < sites.size(); ++site) {
    const std::uint8_t old = landscape.letter(site);
    for (std::size_t level = 0; old != gap && level < sites.letters.size(); ++level) {
      if (level == old || level == gap) continue;
      rows.add(fmt::format("{}{}{}", sites.letters[old], sites.positions[site], sites.letters[level]),
               landscape.effect(std::array{Substitution{site, static_cast<std::uint8_t>(level)}}));
    }
  }
}

}  // namespace

MutantEffects mutants(const ModelContent& content, const MutantQuery& query) {
  const Family& family = family_of(content, "hopfit mutants");
  const Landscape landscape(family.potts, starting_sequence(family.sites, query.sequence));
  EffectRows rows("mutant", "effect");
  NameList uncovered;
  if (query.list) {
    MutantReader reader(family.sites, landscape, query);
    for (const std::string& mutant : *query.list) {
      check_cancelled();
      const auto changes = reader.read(mutant);
      if (!changes) uncovered.add(mutant);
      rows.add(mutant, changes ? landscape.effect(*changes) : NAN);
    }
  } else {
    add_singles(family.sites, landscape, rows);
  }
  MutantEffects effects{rows.take(), {}, content.cautions};
  if (uncovered.count() > 0) {
    effects.notes.push_back(
        fmt::format("The effect is missing for {} with a stop, or at a residue that is no site: {}.",
                    counted(uncovered.count(), "mutant"), uncovered.text()));
  }
  return effects;
}

MutantEffects mutants(const Model& model, const MutantQuery& query, Session& session) {
  const ActiveSession scope(session);
  return mutants(ModelContent::stored(model), query);
}

}  // namespace hopfit
