#include <exception>

#include "hopfit/error.hpp"
#include "native.hpp"

namespace hopfit::python {
namespace {

// The classes are Python's own, and so are the messages' words.
void set_error(const char* name, const std::exception& error) {
  const py::object type = py::module_::import("hopfit.errors").attr(name);
  const py::object message = py::module_::import("hopfit._messages").attr("worded")(to_text(error.what()));
  PyErr_SetObject(type.ptr(), message.ptr());
}

void translate(std::exception_ptr failure) {
  try {
    std::rethrow_exception(std::move(failure));
  } catch (const InputError& error) {
    set_error("InputError", error);
  } catch (const RunError& error) {
    set_error("RunError", error);
  }
}

void bind_all(py::module_& module) {
  module.attr("version") = HOPFIT_VERSION;
  py::register_local_exception_translator(translate);
  py::class_<Runner>(module, "Runner").def(py::init<int, py::object>());
  bind_words(module);
  bind_factorize(module);
  bind_data(module);
  bind_model(module);
  bind_use(module);
  bind_family(module);
}

}  // namespace
}  // namespace hopfit::python

PYBIND11_MODULE(_core, module) { hopfit::python::bind_all(module); }
