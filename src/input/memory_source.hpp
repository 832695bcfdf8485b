#pragma once

#include "input/data_content.hpp"
#include "input/data_source.hpp"
#include "text/csv_record.hpp"

namespace hopfit {

/// A Data as a source, whose columns get the checks that a file's do. Keeps a reference to the content.
class MemorySource final : public DataSource {
 public:
  MemorySource(const DataContent& content, const DataOptions& options);

  const Header& header() const override { return header_; }
  LoadedData read(std::span<const ColumnId> columns, const ReadRules& rules) override;
  OtherColumns first_rows(std::span<const ColumnId> columns, std::size_t rows) const override;
  std::string place(std::size_t row) const override;
  std::string way_to_declare(const Variable& variable) const override;

 private:
  std::vector<Record> peek(std::size_t most) const;
  void check(std::span<const ColumnId> columns, std::span<const VariableId> chosen, const ReadRules& rules,
             LoadedData& loaded) const;

  const DataContent& content_;
  Header header_;
  mutable std::vector<std::string> words_;  ///< what peek() shows for declared levels
};

/// The columns that a data frame must give so that these can be its variables. See columns_needed().
std::vector<std::size_t> columns_with_roles(const Header& header, std::vector<ColumnId> variables,
                                            DataOptions& options);

}  // namespace hopfit
