#include <array>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <unordered_map>

#include "hopfit/data.hpp"
#include "native.hpp"

namespace hopfit::python {
namespace {

// Numbers a column's distinct values in the order in which they first occur.
class Factorizer {
 public:
  Factorizer(const py::buffer& column, py::function is_missing)
      : column_(column), info_(column.request()), is_missing_(std::move(is_missing)) {
    if (info_.ndim != 1) throw py::value_error("a column must have one dimension");
  }

  // Each row's code, and the values that the codes pick.
  py::tuple run() {
    const NewArray<std::int32_t> codes(info_.size);
    const bool has_objects = info_.format == "O";
    for (py::ssize_t row = 0; row < info_.size; ++row) {
      const char* const cell = static_cast<const char*>(info_.ptr) + row * info_.strides[0];
      codes.values[row] = has_objects ? code_of_object(cell) : code_of_bytes(cell, row);
    }
    return py::make_tuple(codes.array, distinct_);
  }

 private:
  struct Recent {
    const PyObject* object = nullptr;
    std::int32_t code = Table::kMissing;
  };

  std::int32_t add(const py::object& value) {
    if (!PyUnicode_Check(value.ptr()) && is_missing_(value).cast<bool>()) return Table::kMissing;
    distinct_.append(value);
    return static_cast<std::int32_t>(distinct_.size() - 1);
  }

  // A column of labels mostly repeats a few objects, so their addresses spare the hashing.
  std::int32_t code_of_object(const char* cell) {
    PyObject* object = nullptr;
    std::memcpy(static_cast<void*>(&object), cell, sizeof(void*));
    Recent& recent = recent_[reinterpret_cast<std::uintptr_t>(object) / 16 % recent_.size()];
    if (recent.object != object) recent = {object, look_up(py::reinterpret_borrow<py::object>(object))};
    return recent.code;
  }

  std::int32_t look_up(const py::object& value) {
    if (!value || (PyFloat_Check(value.ptr()) && std::isnan(PyFloat_AsDouble(value.ptr()))))
      return Table::kMissing;
    if (PyObject* const known = PyDict_GetItemWithError(object_codes_.ptr(), value.ptr()))
      return static_cast<std::int32_t>(PyLong_AsLong(known));
    if (PyErr_Occurred() != nullptr) throw py::error_already_set();
    const std::int32_t code = add(value);
    object_codes_[value] = code;
    return code;
  }

  std::int32_t code_of_bytes(const char* cell, py::ssize_t row) {
    const auto [entry, is_new] = byte_codes_.try_emplace(std::string_view(cell, info_.itemsize));
    if (is_new) entry->second = add(column_.attr("item")(row));
    return entry->second;
  }

  py::buffer column_;
  py::buffer_info info_;
  py::function is_missing_;
  py::list distinct_;
  py::dict object_codes_;
  std::unordered_map<std::string_view, std::int32_t> byte_codes_;
  std::array<Recent, 251> recent_{};
};

}  // namespace

void bind_factorize(py::module_& module) {
  module.def("factorize", [](const py::buffer& column, py::function is_missing) {
    return Factorizer(column, std::move(is_missing)).run();
  });
}

}  // namespace hopfit::python
