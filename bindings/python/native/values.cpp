#include <type_traits>
#include <variant>

#include "native.hpp"

namespace hopfit::python {

py::str to_text(std::string_view text) {
  PyObject* const decoded = PyUnicode_DecodeUTF8(text.data(), std::ssize(text), "replace");
  if (decoded == nullptr) throw py::error_already_set();
  return py::reinterpret_steal<py::str>(decoded);
}

py::list to_texts(std::span<const std::string> texts) {
  py::list list;
  for (const std::string& text : texts) list.append(to_text(text));
  return list;
}

py::list to_variables(std::span<const Variable> variables) {
  py::list list;
  for (const auto& variable : variables)
    list.append(py::make_tuple(to_text(variable.name), to_texts(variable.levels)));
  return list;
}

py::list to_columns(const Frame& frame) {
  const auto convert = []<class Values>(const Values& values) -> py::object {
    if constexpr (std::is_same_v<Values, Frame::Column::Texts>) {
      return to_texts(values);
    } else {
      return to_array(values);
    }
  };
  py::list list;
  for (const Frame::Column& column : frame.columns)
    list.append(py::make_tuple(to_text(column.name), std::visit(convert, column.values)));
  return list;
}

}  // namespace hopfit::python
