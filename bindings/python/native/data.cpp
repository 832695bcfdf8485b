#include "hopfit/data.hpp"

#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <tuple>

#include "hopfit/files.hpp"
#include "native.hpp"

namespace hopfit::python {
namespace {

/// A name, and then the fields of a ColumnView: its kind, values, missing value and labels.
using Column = std::tuple<std::string, ColumnView::Kind, py::buffer, std::optional<std::int64_t>,
                          std::vector<std::string>>;

Numbers::Type type_of(const py::buffer_info& array) {
  using enum Numbers::Type;
  constexpr std::array kSigned{kInt8, kInt16, kInt32, kInt64}, kUnsigned{kUint8, kUint16, kUint32, kUint64};
  const auto is_among = [&](std::string_view letters) {
    return array.format.size() == 1 && letters.find(array.format[0]) != std::string_view::npos;
  };
  const int width = std::countr_zero(static_cast<std::size_t>(array.itemsize));
  if (is_among("bhilq")) return kSigned.at(width);
  if (is_among("?BHILQ")) return kUnsigned.at(width);
  if (is_among("fd")) return is_among("f") ? kFloat32 : kFloat64;
  throw py::type_error("a column must be an aligned array of the machine's own numbers");
}

py::buffer_info one_a_row(const py::buffer& array, std::size_t rows, bool writable = false) {
  py::buffer_info info = array.request(writable);
  if (info.ndim != 1 || static_cast<std::size_t>(info.size) != rows)
    throw py::value_error("a column must have one value a row");
  return info;
}

Data make_data(Runner& runner, std::size_t rows, const std::vector<Column>& columns,
               const DataOptions& options) {
  std::vector<py::buffer_info> held;  // while they are held, numpy cannot move the arrays
  std::vector<ColumnView> views;
  for (const auto& [name, kind, values, missing, labels] : columns) {
    const py::buffer_info& array = held.emplace_back(one_a_row(values, rows));
    views.push_back({.name = name,
                     .kind = kind,
                     .values = {array.ptr, type_of(array), array.strides[0], missing},
                     .labels = labels});
  }
  return runner([&](Session&) { return Data(rows, views, options); });
}

// Only the width of the values matters.
template <class Word>
void copy_picked(std::span<const std::int32_t> codes, const void* table, std::size_t levels, void* out,
                 const bool* where) {
  const auto* const from = static_cast<const Word*>(table);
  auto* const to = static_cast<Word*>(out);
  const auto is_gap = [](Word a, Word b) { return static_cast<Word>(a + 1) != b; };
  if (where == nullptr && std::adjacent_find(from, from + levels, is_gap) == from + levels) {
    // Consecutive values, the usual case, need no look-up, so the loop is vectorised.
    const Word first = from[0];
    std::int32_t signs = 0;
    for (std::size_t row = 0; row < codes.size(); ++row) {
      to[row] = static_cast<Word>(first + static_cast<std::uint32_t>(codes[row]));
      signs |= static_cast<std::int32_t>(levels) - 1 - codes[row];
    }
    if (signs >= 0) return;  // no value was missing
  }
  for (std::size_t row = 0; row < codes.size(); ++row) {
    if (where == nullptr || where[row]) to[row] = from[codes[row]];
  }
}

py::buffer_info contiguous(const py::buffer& array, std::size_t rows, bool writable = false) {
  py::buffer_info info = one_a_row(array, rows, writable);
  if (rows > 1 && info.strides[0] != info.itemsize) throw py::value_error("the array must be contiguous");
  return info;
}

// out[row] = table[the row's level], in all rows or those that `where` marks. The table's last entry stands
// for a missing value.
void decode(const Data& data, std::size_t variable, const py::buffer& table, const py::buffer& out,
            const std::optional<py::buffer>& where) {
  const std::size_t levels = data.variables().at(variable).levels.size();
  const py::buffer_info from = contiguous(table, levels + 1), to = contiguous(out, data.rows(), true);
  const py::buffer_info marks = where ? contiguous(*where, data.rows()) : py::buffer_info();
  if (type_of(from) != type_of(to)) throw py::type_error("the table and the column must have one type");
  const auto memory = std::make_unique_for_overwrite<std::int32_t[]>(data.rows());
  const std::span codes(memory.get(), data.rows());
  data.copy_codes(variable, codes, 0, static_cast<int>(levels));
  constexpr std::array kByWidth{copy_picked<std::uint8_t>, copy_picked<std::uint16_t>,
                                copy_picked<std::uint32_t>, copy_picked<std::uint64_t>};
  const auto copy = kByWidth.at(std::countr_zero(static_cast<std::size_t>(to.itemsize)));
  copy(codes, from.ptr, levels, to.ptr, static_cast<const bool*>(marks.ptr));
}

py::object codes_of(const Data& data, std::size_t variable) {
  if (variable >= data.variables().size()) throw py::index_error();
  const NewArray<std::int32_t> codes(data.rows());
  data.copy_codes(variable, codes.values);
  return codes.array;
}

Data data_from_file(Runner& runner, const std::string& path, DataOptions options) {
  options.path = path;
  return runner([&](Session&) { return read_data(options); });
}

Terms terms_from_options(Runner& runner, const std::string& model, const std::string& graph,
                         const std::string& lattice, const std::string& order, bool periodic,
                         std::optional<int> graph_base) {
  ModelOptions options;
  std::tie(options.model, options.graph, options.lattice) = std::tie(model, graph, lattice);
  std::tie(options.order, options.periodic, options.graph_base) = std::tie(order, periodic, graph_base);
  return runner([&](Session&) { return read_terms(options); });
}

void bind_terms(py::module_& module) {
  py::class_<Terms>(module, "Terms")
      .def_static("formula", &Terms::formula)
      .def_static("generators", &Terms::generators)
      .def_static("read", terms_from_options)
      .def_property_readonly_static("cliques", [](const py::object&) { return Terms::kCliques; })
      .def("without", &Terms::without)
      .def("columns_needed", [](const Terms& terms, std::vector<std::string> names, DataOptions& options) {
        return columns_needed(std::move(names), options, terms);
      });
}

}  // namespace

void bind_data(py::module_& module) {
  py::enum_<ColumnView::Kind>(module, "Kind")
      .value("numbers", ColumnView::Kind::kNumbers)
      .value("text", ColumnView::Kind::kText)
      .value("factor", ColumnView::Kind::kFactor)
      .value("ordered", ColumnView::Kind::kOrdered);
  py::class_<Data>(module, "Data")
      .def(py::init(&make_data))
      .def_static("read", data_from_file)
      .def("rows", &Data::rows)
      .def("variables", [](const Data& data) { return to_variables(data.variables()); })
      .def("counts", [](const Data& data) { return to_array(data.counts()); })
      .def("weights", [](const Data& data) { return to_array(data.weights()); })
      .def("codes", codes_of)
      .def("decode", decode);
  module.def("columns_needed", [](std::vector<std::string> names, DataOptions& options) {
    return columns_needed(std::move(names), options);
  });
  bind_terms(module);
}

}  // namespace hopfit::python
