#pragma once

#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <algorithm>
#include <functional>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/frame.hpp"
#include "hopfit/session.hpp"
#include "hopfit/use.hpp"
#include "hopfit/variable.hpp"

// What the files of the module hopfit._core share. Arrays go through Python's buffer protocol and not through
// numpy's C interface, so one build serves every release of numpy.
namespace hopfit::python {

namespace py = pybind11;

/// Runs the library's calls without the GIL. Ctrl-C, or an exception from `progress`, cancels one.
class Runner {
 public:
  Runner(int threads, py::object progress) : session_(threads), progress_(std::move(progress)) {}

  /// Returns work(session), which must not touch Python.
  template <class Work>
  auto operator()(const Work& work) {
    std::optional<decltype(work(session_))> result;
    run([&] { result.emplace(work(session_)); });
    return std::move(*result);
  }
  void run(const std::function<void()>& work);

 private:
  void watch(const Progress& progress) const;

  Session session_;
  py::object progress_;
};

/// Any bytes that are not UTF-8 are replaced.
py::str to_text(std::string_view text);
py::list to_texts(std::span<const std::string> texts);
/// A list of (name, levels).
py::list to_variables(std::span<const Variable> variables);
/// A list of (name, values), where the values are a list of texts or else an array.
py::list to_columns(const Frame& frame);
py::dict to_scores(const Scores& scores);

/// A new numpy array, and its memory.
template <class Value>
struct NewArray {
  explicit NewArray(std::size_t size)
      : array(py::module_::import("numpy").attr("empty")(size, py::format_descriptor<Value>::format())),
        values(static_cast<Value*>(array.request(true).ptr), size) {}

  py::buffer array;
  std::span<Value> values;
};

template <class Values>
py::object to_array(const Values& values) {
  const NewArray<typename Values::value_type> copy(values.size());
  std::copy(values.begin(), values.end(), copy.values.begin());
  return copy.array;
}

void bind_data(py::module_& module);
void bind_factorize(py::module_& module);
void bind_words(py::module_& module);
void bind_model(py::module_& module);
void bind_use(py::module_& module);
void bind_family(py::module_& module);

}  // namespace hopfit::python
