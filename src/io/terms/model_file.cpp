#include "io/terms/structure.hpp"
#include "text/csv_record.hpp"
#include "text/text.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

class ModelFileParser {
 public:
  ModelFileParser(std::string_view text, std::string_view file, const Header& header)
      : rest_(text), file_(file), header_(header) {}

  Ragged<ColumnId> parse() {
    while (!rest_.empty()) {
      const Split split = read_generator();
      if (!generator_.empty()) generators_.push_back(generator_);
      rest_.remove_prefix(split.bytes);
      line_ += split.lines;
    }
    return std::move(generators_);
  }

 private:
  // A name may hold any of the other delimiters or a #, so a reading counts only if it finds every name.
  Split read_generator() {
    if (const auto split = try_names(rest_, ',')) return *split;
    std::string_view after = rest_;
    const std::string_view line = take_line(after);
    const Split whole_line{Split::kRecord, rest_.size() - after.size()};
    const std::string_view code = line.substr(0, trim(line).starts_with('#') ? 0 : line.find(" #"));
    for (const std::string_view text : {line, code}) {
      for (const char delimiter : {',', ';', '\t', ' ', ':', '*'}) {
        if (try_names(text, delimiter)) return whole_line;
      }
    }
    refuse_line(code);
  }

  std::optional<Split> try_names(std::string_view text, char delimiter) {
    const Split split = split_record(text, true, delimiter, record_);
    if (split.outcome != Split::kRecord) return std::nullopt;
    generator_.clear();
    for (const std::string_view cell : record_.cells) {
      if (trim(cell).empty()) continue;
      const auto column = header_.find_variable(trim(cell));
      if (!column) return std::nullopt;
      generator_.push_back(*column);
    }
    return split;
  }

  [[noreturn]] void refuse_line(std::string_view line) {
    const std::string place = fmt::format("{}, line {}", file_, line_);
    const Split split = split_record(line, true, ',', record_);
    for (const std::string_view cell : record_.cells) {
      if (!trim(cell).empty()) header_.variable(trim(cell), place);
    }
    refuse_record(split.outcome, record_, file_, line_);
  }

  std::string_view rest_;
  std::string_view file_;
  const Header& header_;
  std::size_t line_ = 1;
  Record record_;
  std::vector<ColumnId> generator_;
  Ragged<ColumnId> generators_;
};

}  // namespace

Structure parse_model_file(std::string_view text, std::string_view file, const Header& header) {
  const Ragged<ColumnId> generators = ModelFileParser(text, file, header).parse();
  if (generators.empty()) reject("{} names no variables; write one generator a line, such as a,b", file);
  return structure_of(generators, header);
}

}  // namespace hopfit
