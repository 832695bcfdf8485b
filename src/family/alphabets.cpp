#include "family/alphabets.hpp"

#include <numeric>

#include "dense/potts_model.hpp"
#include "text/letters.hpp"

namespace hopfit {
namespace {

constexpr std::string_view kAminoAcids = "ACDEFGHIKLMNPQRSTVWY", kRnaBases = "ACGU", kDnaBases = "ACGT";

std::string_view without_gap(std::string_view letters) {
  return letters.substr(letters.starts_with('-') ? 1 : 0);
}

}  // namespace

Alphabet guess_alphabet(const Alignment& alignment) {
  std::array<std::size_t, 256> counts{};
  for (const std::string& sequence : alignment.sequences) {
    for (const char c : sequence) ++counts[static_cast<unsigned char>(capital_of(c))];
  }
  const std::size_t all = std::accumulate(&counts['A'], &counts['Z'] + 1, std::size_t{0});
  std::size_t bases = 0;
  for (const unsigned char c : std::string_view("ACGTUN")) bases += counts[c];
  if (10 * bases < 9 * all) return Alphabet::kProtein;
  return counts['U'] > counts['T'] ? Alphabet::kRna : Alphabet::kDna;
}

std::string letters_of(Alphabet alphabet, Gaps gaps) {
  const std::string_view bases = alphabet == Alphabet::kRna ? kRnaBases : kDnaBases;
  return std::string(gaps == Gaps::kLevel ? "-" : "")
      .append(alphabet == Alphabet::kProtein ? kAminoAcids : bases);
}

bool is_alphabet(std::string_view letters) {
  letters = without_gap(letters);
  return letters == kAminoAcids || letters == kRnaBases || letters == kDnaBases;
}

std::string_view alphabet_name(std::string_view letters) {
  if (without_gap(letters) == kAminoAcids) return "protein";
  return without_gap(letters) == kRnaBases ? "RNA" : "DNA";
}

LetterCodes::LetterCodes(std::string_view letters) {
  codes_.fill(kUnknown);
  const auto set = [&](char letter, std::size_t level) {
    codes_[static_cast<unsigned char>(letter)] = codes_[static_cast<unsigned char>(small_of(letter))] = level;
  };
  set('-', LetterMatrix::kGap);
  for (std::size_t level = 0; level < letters.size(); ++level) set(letters[level], level);
  set('.', codes_['-']);
  if (without_gap(letters) == kAminoAcids) return;
  set('T', letters.size() - 1);
  set('U', letters.size() - 1);
}

}  // namespace hopfit
