#pragma once

#include <filesystem>
#include <string>

#include "hopfit/family.hpp"
#include "io/file/text_input.hpp"

namespace hopfit {

/// FASTA, A2M, A3M, Stockholm, or one bare sequence a line, whichever the first line shows. The letters are
/// left as they are, but that Stockholm's reference line becomes A3M's letter case. Throws InputError.
Alignment parse_alignment(TextInput input);

/// Whether the file begins as one of those does. One that can be read only once is taken to.
bool is_alignment_file(const DataOptions& data);

/// Whether the name ends as a FASTA file's does.
bool has_fasta_ending(const std::filesystem::path& path);
void write_fasta(const Alignment& alignment, const std::filesystem::path& path);

}  // namespace hopfit
