#include "io/packed/reader.hpp"

#include <algorithm>
#include <cmath>

#include "io/file/binary_file.hpp"
#include "model/limits.hpp"
#include "text/fingerprint.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

/// Neighbouring columns are read together up to this size, and checked while they are in the cache.
constexpr std::size_t kLongestRead = std::size_t{1} << 18;
constexpr std::uint64_t kMaxPackedRows = std::uint64_t{1} << 40;

[[noreturn]] void refuse_packed(const BinaryFile& file, std::string_view fault) {
  reject("{} is damaged or cut short ({}); copy it or pack it again", file.path().string(), fault);
}

BinaryFile open_to_read(const std::filesystem::path& path) try {
  return {path, BinaryFile::Mode::kRead};
} catch (const RunError& error) {
  throw InputError(error.what());
}

PackedHead read_packed_head(const BinaryFile& file) {
  if (file.size() < sizeof(PackedHead)) refuse_packed(file, "it has no head");
  const auto head = from_bytes<PackedHead>(file.read(0, sizeof(PackedHead)));
  if (head.version != kPackedVersion)
    reject("{} is a packed file of version {}, and this hopfit reads version {}; pack it again",
           file.path().string(), head.version, kPackedVersion);
  if (head.index_offset < sizeof head || head.index_offset > file.size())
    refuse_packed(file, "it has no index");
  return head;
}

bool is_sound(const PackedIndex& index) {
  const auto fits_rows = [&](const std::vector<double>& values, bool whole) {
    return (values.empty() || values.size() == index.rows) && std::ranges::all_of(values, [&](double value) {
             return std::isfinite(value) && value >= 0 && (!whole || value == std::floor(value));
           });
  };
  return index.rows <= kMaxPackedRows && index.names.size() == index.columns.size() &&
         fits_rows(index.weights.counts, true) && fits_rows(index.weights.survey, false) &&
         std::ranges::all_of(index.level_lists, [](const auto& list) { return list.size() <= kMaxLevels; }) &&
         std::ranges::all_of(
             index.columns, [&](const auto& column) { return column.level_list < index.level_lists.size(); });
}

PackedIndex read_packed_index(const BinaryFile& file, const PackedHead& head) try {
  const Bytes bytes = file.read(head.index_offset, file.size() - head.index_offset);
  if (hash_bytes(bytes.data(), bytes.size()) != head.index_checksum)
    refuse_packed(file, "its index fails its checksum");
  auto index = from_bytes<PackedIndex>(bytes);
  if (!is_sound(index)) refuse_packed(file, "its index makes no sense");
  return index;
} catch (const RunError& error) {
  refuse_packed(file, error.what());
}

/// Whether every row holds a level or is missing, and the padding is empty. Kernels index arrays by levels.
bool holds_only_levels(const Column& column, std::size_t rows) {
  const bool any_bits_do = std::has_single_bit(column.levels) && !column.has_missing;
  Word wrong = 0;
  for (std::size_t w = any_bits_do ? rows / 64 : 0; column.word_count() > 0 && w < column.plane_size; ++w) {
    Word nonzero = 0;
    Word too_large = 0;  // compares with levels - 1, from the lowest bit up
    for (std::uint32_t b = 0; b < column.planes(); ++b) {
      const Word bits = column.plane(b)[w];
      nonzero |= bits;
      too_large = ((column.levels - 1) >> b & 1) != 0 ? too_large & bits : too_large | bits;
    }
    const Word missing = column.has_missing ? column.missing()[w] : 0;
    const Word padding = w < rows / 64 ? 0 : ~Word{0} << (w == rows / 64 ? rows % 64 : 0);
    wrong |= too_large | (missing & nonzero) | (padding & (missing | nonzero));
  }
  return wrong == 0;
}

class PackedColumns final : public ColumnSource {
 public:
  PackedColumns(BinaryFile file, const PackedHead& head, const PackedIndex& index)
      : file_(std::move(file)), rows_(index.rows), offsets_{sizeof head} {
    for (const PackedColumn& column : index.columns) {
      const Column shape =
          column_shape(rows_, index.level_lists[column.level_list].size(), column.has_missing != 0);
      shapes_.push_back(shape);
      checksums_.push_back(column.checksum);
      offsets_.push_back(offsets_.back() + shape.word_count() * sizeof(Word));
      if (offsets_.back() > head.index_offset) break;
    }
    if (offsets_.back() != head.index_offset) refuse_packed(file_, "its columns do not fill it");
  }

  Columns load(std::span<const VariableId> variables) const override {
    if (std::ranges::is_sorted(variables)) return load_ascending(variables);
    std::vector<VariableId> ascending(variables.begin(), variables.end());
    std::ranges::sort(ascending);
    std::vector<VariableId> places(variables.size());
    std::ranges::transform(variables, places.begin(), [&](VariableId v) {
      return static_cast<VariableId>(std::ranges::lower_bound(ascending, v) - ascending.begin());
    });
    return load_ascending(ascending).select(places);
  }

 private:
  Columns load_ascending(std::span<const VariableId> variables) const {
    Columns columns(rows_);

    while (!variables.empty()) {
      const auto run = variables.first(run_length(variables));
      variables = variables.subspan(run.size());
      const auto words = columns.add_unfilled(std::span(shapes_).subspan(run.front(), run.size()));
      file_.read(offsets_[run.front()], std::as_writable_bytes(words));
      for (std::size_t i = 0; i < run.size(); ++i) verify(run[i], columns[columns.size() - run.size() + i]);
    }
    return columns;
  }

  std::size_t run_length(std::span<const VariableId> variables) const {
    std::size_t length = 1;
    while (length < variables.size() && variables[length] == variables[length - 1] + 1 &&
           offsets_[variables[length] + 1] - offsets_[variables.front()] <= kLongestRead) {
      ++length;
    }
    return length;
  }

  void verify(VariableId v, const Column& column) const {
    const bool intact = column_checksum(column) == checksums_[v];
    if (!intact || !holds_only_levels(column, rows_))
      refuse_packed(file_, fmt::format("column {} fails its check", v + 1));
  }

  BinaryFile file_;
  std::size_t rows_;
  std::vector<std::uint64_t> offsets_;
  std::vector<Column> shapes_;
  std::vector<std::uint64_t> checksums_;
};

}  // namespace

bool is_packed_file(const std::filesystem::path& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  const BinaryFile file = open_to_read(path);
  const auto signature = std::as_bytes(std::span(kPackedSignature));
  return file.size() >= signature.size() && std::ranges::equal(file.read(0, signature.size()), signature);
}

PackedData open_packed(const std::filesystem::path& path) {
  BinaryFile file = open_to_read(path);
  const PackedHead head = read_packed_head(file);
  PackedIndex index = read_packed_index(file, head);
  Dataset data{{},
               index.rows,
               std::move(index.weights),
               std::make_shared<PackedColumns>(std::move(file), head, index)};
  std::vector<std::uint64_t> checksums(index.names.size());
  data.variables.reserve(index.names.size());
  for (std::size_t v = 0; v < index.names.size(); ++v) {
    checksums[v] = index.columns[v].checksum;
    data.variables.push_back({std::move(index.names[v]), index.level_lists[index.columns[v].level_list]});
  }
  return {std::move(data), std::move(checksums), std::move(index.count_column),
          std::move(index.weights_column)};
}

}  // namespace hopfit
