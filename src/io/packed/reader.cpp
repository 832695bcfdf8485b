#include "io/packed/reader.hpp"

#include <algorithm>
#include <cmath>

#include <numeric>
#include <optional>
#include "data/shipped_columns.hpp"
#include "io/file/binary_file.hpp"
#include "model/batch_job.hpp"
#include "model/limits.hpp"
#include "model/scale.hpp"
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
  if (head.version != kPackedVersion && head.version != kPackedDesignVersion)
    reject("{} is a packed file of version {}, and this hopfit reads up to version {}; pack it again",
           file.path().string(), head.version, kPackedDesignVersion);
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
  const auto numbers_rows = [&](const std::vector<std::uint32_t>& numbers, const std::string& column) {
    return numbers.size() == (column.empty() ? 0 : index.rows) &&
           std::ranges::all_of(numbers, [&](std::uint32_t number) { return number < index.rows; });
  };
  return index.rows <= kMaxPackedRows && numbers_rows(index.weights.clusters, index.cluster_column) &&
         numbers_rows(index.weights.strata, index.strata_column) &&
         index.names.size() == index.columns.size() && fits_rows(index.weights.counts, true) &&
         fits_rows(index.weights.survey, false) &&
         std::ranges::all_of(index.level_lists, [](const auto& list) { return list.size() <= kMaxLevels; }) &&
         std::ranges::all_of(
             index.columns, [&](const auto& column) { return column.level_list < index.level_lists.size(); });
}

bool has_sound_orders(const PackedIndex& index) {
  return std::ranges::all_of(index.orders, [&](const auto& order) {
    if (order.first >= index.columns.size()) return false;
    Variable in_order{"", index.level_lists[index.columns[order.first].level_list]};
    declare_order(in_order);
    return !order.second.empty() && std::ranges::is_permutation(order.second, in_order.scores);
  });
}

PackedIndex read_packed_index(const BinaryFile& file, const PackedHead& head) try {
  const Bytes bytes = file.read(head.index_offset, file.size() - head.index_offset);
  if (hash_bytes(bytes.data(), bytes.size()) != head.index_checksum)
    refuse_packed(file, "its index fails its checksum");
  PackedIndex index;
  ByteReader reader(bytes);
  reader(index);
  if (head.version == kPackedDesignVersion) index.transfer_design(reader);
  if (!is_sound(index) || !has_sound_orders(index)) refuse_packed(file, "its index makes no sense");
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

/// All that it takes to read and check one column.
struct ColumnPlace {
  std::uint64_t checksum;
  std::uint64_t offset : 53, levels : 10, has_missing : 1;
  static_assert(kMaxLevels < 1 << 10);

  Column shape(std::size_t rows) const { return column_shape(rows, levels, has_missing != 0); }
  std::uint64_t end(std::size_t rows) const { return offset + shape(rows).word_count() * sizeof(Word); }
};

std::vector<ColumnPlace> places_of(std::span<const ColumnPlace> all, std::span<const VariableId> variables) {
  std::vector<ColumnPlace> chosen(variables.size());
  std::ranges::transform(variables, chosen.begin(), [&](VariableId v) { return all[v]; });
  return chosen;
}

/// Calls refuse(i) if the column at places[i] fails its check.
Columns read_places(const BinaryFile& file, std::size_t rows, std::span<const ColumnPlace> places,
                    const std::function<void(std::size_t)>& refuse) {
  std::vector<VariableId> order(places.size());
  std::iota(order.begin(), order.end(), 0);
  const auto offset_of = [&](VariableId i) -> std::uint64_t { return places[i].offset; };
  if (!std::ranges::is_sorted(order, {}, offset_of)) std::ranges::sort(order, {}, offset_of);
  Columns columns(rows);
  std::vector<VariableId> loaded_as(places.size());
  std::vector<Column> run;
  for (std::size_t next = 0; next < order.size(); run.clear()) {
    const std::uint64_t start = offset_of(order[next]);
    for (std::uint64_t end = start;
         next < order.size() && offset_of(order[next]) == end && end - start < kLongestRead; ++next) {
      run.push_back(places[order[next]].shape(rows));
      end = places[order[next]].end(rows);
    }
    file.read(start, std::as_writable_bytes(columns.add_unfilled(run)));
    for (std::size_t c = next - run.size(); c < next; ++c) {
      loaded_as[order[c]] = static_cast<VariableId>(c);
      if (column_checksum(columns[c]) != places[order[c]].checksum || !holds_only_levels(columns[c], rows))
        refuse(order[c]);
    }
  }
  return columns.select(loaded_as);
}

/// On a worker. Whatever file it finds there, the master's checksums prove each column.
Columns read_located_columns(std::span<const std::byte> address, std::span<const VariableId> some) try {
  std::string path;
  std::size_t rows = 0;
  std::vector<ColumnPlace> places;
  ByteReader{address}(path, rows, places);
  thread_local std::optional<BinaryFile> file;  // a parallel file system is slow to open one
  if (!file || file->path() != path) {
    if (!std::filesystem::is_regular_file(path)) throw OutOfReach();
    file.emplace(path, BinaryFile::Mode::kRead);
  }
  return read_places(*file, rows, places_of(places, some), [](std::size_t) { throw OutOfReach(); });
} catch (const std::runtime_error&) {
  throw OutOfReach();
}

const bool kReaderIsRegistered = ShippedColumns::register_reader(read_located_columns);

class PackedColumns final : public ColumnSource {
 public:
  PackedColumns(BinaryFile file, const PackedHead& head, const PackedIndex& index)
      : file_(std::move(file)), rows_(index.rows) {
    std::error_code no_folder;
    full_path_ = std::filesystem::absolute(file_.path(), no_folder);
    std::uint64_t end = sizeof head;
    places_.reserve(index.columns.size());
    for (const PackedColumn& column : index.columns) {
      const auto levels = static_cast<std::uint32_t>(index.level_lists[column.level_list].size());
      end =
          places_.emplace_back(ColumnPlace{column.checksum, end, levels, column.has_missing != 0}).end(rows_);
      if (end > head.index_offset) break;
    }
    if (end != head.index_offset) refuse_packed(file_, "its columns do not fill it");
  }

  Columns load(std::span<const VariableId> variables) const override {
    return read_places(file_, rows_, places_of(places_, variables), [&](std::size_t i) {
      refuse_packed(file_, fmt::format("column {} fails its check", variables[i] + 1));
    });
  }

  Bytes locate(std::span<const VariableId> variables) const override {
    return to_bytes(full_path_, rows_, places_of(places_, variables));
  }

 private:
  BinaryFile file_;
  std::string full_path_;
  std::size_t rows_;
  std::vector<ColumnPlace> places_;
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
  const std::vector<LevelNames> level_lists(index.level_lists.begin(), index.level_lists.end());
  data.variables.reserve(index.names.size());
  for (std::size_t v = 0; v < index.names.size(); ++v) {
    checksums[v] = index.columns[v].checksum;
    data.variables.push_back({std::move(index.names[v]), level_lists[index.columns[v].level_list]});
  }
  for (auto& [v, ranks] : index.orders) {
    data.variables[v].scale = Scale::kOrdered;
    data.variables[v].scores = std::move(ranks);
  }
  return {std::move(data),
          std::move(checksums),
          std::move(index.count_column),
          std::move(index.weights_column),
          index.cluster_column,
          index.strata_column};
}

}  // namespace hopfit
