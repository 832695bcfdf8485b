#pragma once

#include <functional>
#include <optional>
#include <type_traits>

#include "hopfit/error.hpp"
#include "hopfit/family.hpp"
#include "hopfit/session.hpp"
#include "hopfit/words.hpp"
#include "values.hpp"

namespace hopfit::r {

/// How the library's work is run.
class Runner {
 public:
  /// With the threads of R's option hopfit.threads.
  Runner();

  /// Gives each of R's options to every target that knows it. Throws InputError if none does.
  template <class... Targets>
  explicit Runner(SEXP options, Targets&... targets) : Runner() {
    for (const auto& [name, value] : cell_of(options)) {
      if (name == "threads") {
        set_threads(value);
      } else if ((0 + ... + int{set_option(targets, name, value)}) == 0) {
        throw InputError("there is no argument '" + name + "' here; ?hopfit_options lists them");
      }
    }
  }

  /// Returns work(session). It runs on another thread, so it must not touch R, which is free to see an
  /// interrupt. No OpenMP team then outlives the call, as one would hang a process that R forks.
  template <class Work>
  auto operator()(const Work& work) const {
    std::optional<std::invoke_result_t<Work, Session&>> result;
    run([&](Session& session) { result.emplace(work(session)); });
    return std::move(result).value();
  }

  void run(const std::function<void(Session&)>& work) const;

 private:
  void set_threads(const std::string& text);

  int threads_ = 0;
};

}  // namespace hopfit::r
