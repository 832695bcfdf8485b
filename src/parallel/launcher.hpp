#pragma once

#include <optional>
#include <string>

namespace hopfit {

/// What the environment says about the program that started this process.
struct Launcher {
  enum class Kind { kOpenMpi, kPmix, kPmi, kSlurmPmi, kSlurmPlain };

  Kind kind;
  int rank;
  std::optional<int> size;

  /// Nothing if there is none, if it started one process only, or if HOPFIT_ALONE is 1.
  static std::optional<Launcher> detect();

  /// Whether starting MPI is sure to fail, or to give each process a world of its own.
  bool is_foreign(bool built_with_open_mpi) const;
  /// The error for processes that could not join one another.
  std::string mismatch(const std::string& library) const;
};

}  // namespace hopfit
