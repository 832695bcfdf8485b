#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "data/dataset.hpp"

// A packed file is a PackedHead, each column's bit planes in turn as data/columns.hpp lays them out, and a
// PackedIndex. Numbers are little-endian. Every byte is under a checksum, one for each column.
namespace hopfit {

inline constexpr std::string_view kPackedSignature = "\x89hopfit packed\n";
inline constexpr std::uint8_t kPackedVersion = 1;
/// A file with clusters, strata or a declared order of levels, whose index goes on with them. A program that
/// would ignore them refuses it.
inline constexpr std::uint8_t kPackedDesignVersion = 2;

struct PackedHead {
  char signature[kPackedSignature.size()];
  std::uint8_t version;
  std::uint64_t index_offset;
  std::uint64_t index_checksum;
};
static_assert(sizeof(PackedHead) == 32 && std::endian::native == std::endian::little);

struct PackedColumn {
  std::uint64_t checksum;
  std::uint32_t level_list;  ///< its place in PackedIndex::level_lists
  std::uint32_t has_missing;
};

struct PackedIndex {
  std::uint64_t rows = 0;
  std::vector<std::string> names;
  std::vector<PackedColumn> columns;
  std::vector<std::vector<std::string>> level_lists;  ///< each distinct list once
  RowWeights weights;
  std::string count_column;  ///< the name that the counts had, if there are any
  std::string weights_column;
  std::string cluster_column{}, strata_column{};
  std::vector<std::pair<std::uint32_t, std::vector<double>>>
      orders{};  ///< a column, and its levels' ranks from 1

  template <class Archive>
  void transfer_design(Archive& archive) {
    archive(weights.clusters, weights.strata, cluster_column, strata_column, orders);
  }
  template <class Archive>
  void transfer(Archive& archive) {
    archive(rows, names, columns, level_lists, weights.counts, weights.survey, count_column, weights_column);
  }
};

/// The column's layout, without its words.
inline Column column_shape(std::size_t rows, std::size_t levels, bool has_missing) {
  return {nullptr, plane_words(rows), static_cast<std::uint32_t>(std::max<std::size_t>(levels, 1)),
          has_missing};
}

/// What a packed file says besides its values.
struct PackedDescription {
  std::vector<Variable> variables;
  RowWeights weights{};
  std::string count_column{};
  std::string weights_column{};
  std::string cluster_column{}, strata_column{};
};

}  // namespace hopfit
