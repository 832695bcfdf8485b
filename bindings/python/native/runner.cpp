#include <chrono>
#include <exception>
#include <thread>

#include "native.hpp"

namespace hopfit::python {
namespace {

// At exit, Python unwinds a daemon thread that asks for the GIL, which would abort the process. It waits here
// instead.
void take_gil(PyThreadState* state) {
  struct Trap {
    bool is_set = true;
    ~Trap() {
      while (is_set) std::this_thread::sleep_for(std::chrono::hours(1));
    }
  } trap;
  PyEval_RestoreThread(state);
  trap.is_set = false;
}

template <class Step>
std::exception_ptr failure_of(const Step& step) {
  try {
    step();
  } catch (const std::exception&) {
    return std::current_exception();
  }
  return nullptr;
}

}  // namespace

void Runner::watch(const Progress& progress) const {
  if (PyErr_CheckSignals() != 0) throw py::error_already_set();
  if (!progress_.is_none() && !progress.stage.empty())
    progress_(to_text(progress.stage), progress.done, progress.total);
}

void Runner::run(const std::function<void()>& work) {
  PyThreadState* const state = PyEval_SaveThread();
  const auto watch_with_gil = [&](const Progress& progress) {
    take_gil(state);
    const std::exception_ptr stop = failure_of([&] { watch(progress); });
    PyEval_SaveThread();
    if (stop) std::rethrow_exception(stop);
  };
  const std::exception_ptr failure = failure_of([&] { run_watched(session_, work, watch_with_gil); });
  take_gil(state);
  if (failure) std::rethrow_exception(failure);
}

}  // namespace hopfit::python
