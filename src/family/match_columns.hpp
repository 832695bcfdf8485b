#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "hopfit/family.hpp"
#include "text/letters.hpp"

namespace hopfit {

/// Which characters of a sequence stand in the alignment's columns. In A2M and A3M, small letters and dots
/// are insertions between the columns. In aligned FASTA, letter case means nothing and a dot is a gap.
struct MatchColumns {
  bool skips_insertions = false;
  std::size_t width = 0;

  bool holds(char c) const { return !skips_insertions || !(is_small(c) || c == '.'); }
  /// The `width` characters that stand in columns.
  void extract(std::string_view sequence, std::string& matches) const;
};

/// Nothing if the sequences then differ in length.
std::optional<MatchColumns> columns_read_as(const Alignment& alignment, bool skips_insertions);

/// As A2M if both letter cases occur and that aligns the sequences, and otherwise as FASTA. Throws InputError
/// for an alignment that is empty or ragged.
MatchColumns find_match_columns(const Alignment& alignment);

/// For messages: its name in quotes, and its number.
std::string sequence_title(const Alignment& alignment, std::size_t sequence);

}  // namespace hopfit
