#include "hopfit/words.hpp"

#include "hopfit/family.hpp"
#include "native.hpp"

namespace hopfit::python {
namespace {

template <class Options>
py::class_<Options> bind_options(py::module_& module, const char* type) {
  return py::class_<Options>(module, type)
      .def(py::init())
      .def("set", [](Options& options, std::string_view name, std::string_view value) {
        return set_option(options, name, value);
      });
}

const char* kind_name(Phrase::Kind kind) {
  switch (kind) {
    case Phrase::Kind::kOption:
      return "option";
    case Phrase::Kind::kFlag:
      return "flag";
    case Phrase::Kind::kTable:
      return "table";
    case Phrase::Kind::kCommand:
      return "command";
    case Phrase::Kind::kText:
      break;
  }
  return "text";
}

py::list phrases(std::string_view message) {
  py::list list;
  for (const Phrase& phrase : phrases_of(message))
    list.append(py::make_tuple(kind_name(phrase.kind), to_text(phrase.text), to_text(phrase.value),
                               phrase.is_number));
  return list;
}

}  // namespace

void bind_words(py::module_& module) {
  bind_options<DataOptions>(module, "DataOptions")
      .def_readonly("count", &DataOptions::count)
      .def_readonly("weights", &DataOptions::weights)
      .def_readwrite("by", &DataOptions::by);
  bind_options<EstimatorOptions>(module, "EstimatorOptions");
  bind_options<SelectionOptions>(module, "SelectionOptions");
  bind_options<FamilyOptions>(module, "FamilyOptions");
  bind_options<Computing>(module, "Computing");
  bind_options<ExportOptions>(module, "ExportOptions");
  module.def("phrases", phrases);
}

}  // namespace hopfit::python
