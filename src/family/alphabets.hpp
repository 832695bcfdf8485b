#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "hopfit/family.hpp"

namespace hopfit {

/// Nucleotides if they and N are nine in ten of the letters, and then RNA if U is commoner than T.
Alphabet guess_alphabet(const Alignment& alignment);
/// In plmc's order.
std::string letters_of(Alphabet alphabet, Gaps gaps);
bool is_alphabet(std::string_view letters);
/// "protein", "RNA" or "DNA".
std::string_view alphabet_name(std::string_view letters);

/// From a character of either case to its level. Among nucleotides, T and U are one.
class LetterCodes {
 public:
  static constexpr std::uint8_t kUnknown = 254;

  explicit LetterCodes(std::string_view letters);
  /// A gap that is no level is LetterMatrix::kGap.
  std::uint8_t operator[](char letter) const { return codes_[static_cast<unsigned char>(letter)]; }

 private:
  std::array<std::uint8_t, 256> codes_{};
};

}  // namespace hopfit
