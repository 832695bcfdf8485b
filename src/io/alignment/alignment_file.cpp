#include "io/alignment/alignment_file.hpp"

#include <algorithm>
#include <array>

#include "io/file/output_file.hpp"
#include "io/packed/reader.hpp"
#include "machine/control.hpp"
#include "text/letters.hpp"
#include "text/string_pool.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr std::string_view kStockholmMark = "# STOCKHOLM";

// MMseqs2 ends each of its alignments with a NUL.
bool is_spacing(char c) { return c == ' ' || c == '\t' || c == '\0'; }

// The lines that hold something, without spaces at either end.
class FilledLines {
 public:
  explicit FilledLines(TextInput input) : input_(std::move(input)) {}

  bool next() {
    do {
      if (++number_ % 4096 == 0) check_cancelled();
      if (!take()) return false;
    } while (line_.empty());
    return true;
  }
  /// Valid until next().
  std::string_view line() const { return line_; }
  const std::string& file() const { return input_.name(); }

  [[noreturn]] void refuse(std::string_view fault) const {
    reject("{}, line {}: {}", file(), number_, fault);
  }
  std::string checked(std::string_view name) const {
    if (!is_text(name)) refuse("the sequence's name is not UTF-8 text; save the file as UTF-8");
    return std::string(name);
  }

 private:
  // One more byte must be in sight, since a carriage return may be the first of two.
  bool take() {
    std::string_view rest;
    do {
      rest = input_.window();
      line_ = take_line(rest);
    } while (rest.empty() && input_.extend());
    if (input_.window().empty()) return false;
    input_.consume(input_.window().size() - rest.size());
    while (line_.starts_with('\0')) line_.remove_prefix(1);
    line_ = trim(line_);
    return true;
  }

  TextInput input_;
  std::string_view line_;
  std::size_t number_ = 0;
};

std::string_view take_word(std::string_view& text) {
  const std::string_view word(text.begin(), std::ranges::find_if(text, is_spacing));
  text = trim(text.substr(word.size()));
  return word;
}

void append_letters(std::string_view line, std::string& sequence) {
  const auto old_size = std::ssize(sequence);
  sequence += line;
  sequence.erase(std::remove_if(sequence.begin() + old_size, sequence.end(), is_spacing), sequence.end());
}

bool is_remark(std::string_view line) { return line.starts_with('#') || line.starts_with(';'); }
bool is_bare_sequence(std::string_view line) {
  return std::ranges::all_of(line, [](char c) { return is_capital(c) || is_small(c) || is_gap_mark(c); });
}

// HH-suite writes structure and accessibility as if they were sequences.
bool is_annotation(std::string_view name) {
  constexpr std::array<std::string_view, 6> kTracks{"ss_pred", "ss_conf", "ss_dssp",
                                                    "sa_dssp", "sa_pred", "sa_conf"};
  return std::ranges::count(kTracks, name) > 0;
}

void read_fasta(FilledLines& lines, Alignment& alignment) {
  bool is_skipped = false;
  do {
    if (lines.line().starts_with('>')) {
      std::string_view header = trim(lines.line().substr(1));
      const std::string_view name = take_word(header);
      is_skipped = is_annotation(name);
      if (is_skipped) continue;
      alignment.names.push_back(lines.checked(name));
      alignment.sequences.emplace_back();
    } else if (!is_skipped && !is_remark(lines.line())) {
      append_letters(lines.line(), alignment.sequences.back());
    }
  } while (lines.next());
}

void read_bare_sequences(FilledLines& lines, Alignment& alignment) {
  do {
    if (!is_bare_sequence(lines.line())) {
      lines.refuse(
          fmt::format("{} is not part of an alignment; give FASTA, A2M, A3M or Stockholm, in which "
                      "'>NAME' or '# STOCKHOLM 1.0' comes first",
                      quote(shorten(lines.line(), 40))));
    }
    alignment.names.emplace_back();
    alignment.sequences.emplace_back(lines.line());
  } while (lines.next());
}

bool is_stockholm_gap(char c) { return is_gap_mark(c) || c == '_' || c == '~'; }

// A column in which the reference has a gap holds insertions.
std::string as_a3m(std::string_view sequence, std::string_view reference) {
  std::string marked;
  for (std::size_t c = 0; c < sequence.size(); ++c) {
    const bool is_match = !is_stockholm_gap(reference[c]);
    if (!is_stockholm_gap(sequence[c])) {
      marked += is_match ? capital_of(sequence[c]) : small_of(sequence[c]);
    } else if (is_match) {
      marked += '-';
    }
  }
  return marked;
}

void mark_insertions(std::string_view reference, Alignment& alignment) {
  for (std::size_t s = 0; s < alignment.sequences.size(); ++s) {
    std::string& sequence = alignment.sequences[s];
    if (reference.empty()) {
      std::ranges::replace_if(
          sequence, [](char c) { return c == '_' || c == '~'; }, '-');
    } else if (sequence.size() == reference.size()) {
      sequence = as_a3m(sequence, reference);
    } else {
      reject(
          "{}: the sequence {} has {}, and the line '#=GC RF' has {}; copy the file again, or remove the "
          "sequence",
          alignment.source, quote(alignment.names[s]), counted(sequence.size(), "column"), reference.size());
    }
  }
}

void read_stockholm(FilledLines& lines, Alignment& alignment) {
  StringPool names;
  std::string reference;
  while (lines.line() != "//") {
    std::string_view rest = lines.line();
    const std::string_view name = take_word(rest);
    if (name == "#=GC" && take_word(rest) == "RF") append_letters(rest, reference);
    if (!name.starts_with('#')) {
      const auto [s, is_new] = names.add(name);
      if (is_new) alignment.names.push_back(lines.checked(name));
      alignment.sequences.resize(names.size());
      append_letters(rest, alignment.sequences[s]);
    }
    if (!lines.next())
      reject("{} is cut short: Stockholm ends with the line '//'; copy it again", lines.file());
  }
  if (lines.next()) lines.refuse("more follows the alignment's end; keep one alignment in a file");
  mark_insertions(reference, alignment);
}

// False at the end of the file.
bool skip_remarks(FilledLines& lines) {
  while (lines.next()) {
    if (!is_remark(lines.line()) || lines.line().starts_with(kStockholmMark)) return true;
  }
  return false;
}

}  // namespace

Alignment parse_alignment(TextInput input) {
  FilledLines lines(std::move(input));
  Alignment alignment{.source = lines.file()};
  if (!skip_remarks(lines)) return alignment;
  if (lines.line().starts_with('>')) {
    read_fasta(lines, alignment);
  } else if (lines.line().starts_with(kStockholmMark)) {
    read_stockholm(lines, alignment);
  } else {
    read_bare_sequences(lines, alignment);
  }
  return alignment;
}

Alignment read_alignment(const std::string& path) { return parse_alignment(TextInput(path)); }

bool is_alignment_file(const DataOptions& data) {
  if (std::error_code absent; !std::filesystem::is_regular_file(data.path, absent)) return true;
  if (is_packed_file(data.path)) return false;
  FilledLines lines{TextInput(data)};
  return !skip_remarks(lines) || lines.line().starts_with('>') || lines.line().starts_with(kStockholmMark) ||
         is_bare_sequence(lines.line());
}

bool has_fasta_ending(const std::filesystem::path& path) {
  constexpr std::array<std::string_view, 8> kEndings{".fasta", ".fa",  ".fas", ".faa",
                                                     ".fna",   ".afa", ".a2m", ".a3m"};
  return std::ranges::count(kEndings, fold_case(path.extension().string())) > 0;
}

void write_fasta(const Alignment& alignment, const std::filesystem::path& path) {
  OutputFile file(path);
  for (std::size_t s = 0; s < alignment.sequences.size(); ++s)
    file.write(fmt::format(">{}\n{}\n", alignment.names[s], alignment.sequences[s]));
  file.close();
}

}  // namespace hopfit
