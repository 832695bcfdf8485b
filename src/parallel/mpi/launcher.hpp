#pragma once

#include <optional>
#include <string>

namespace hopfit {

/// What the environment says about the program that started this process.
struct Launcher {
  enum class Kind { kOpenMpi, kPmix, kPmi, kSlurmPmi, kSlurmPlain, kTrusted };

  Kind kind;
  int rank;
  std::optional<int> size;

  /// Nothing if there is none, or if it started one process only. HOPFIT_MPI=0 or 1 overrules this.
  static std::optional<Launcher> detect();

  /// Whether starting MPI would fail in every process, each with a long message of its own.
  bool is_foreign(bool built_with_open_mpi) const;
  /// The error for processes that could not join one another.
  std::string mismatch(const std::string& library) const;
  /// Only the first process throws. The others leave with 0, or it could be killed before it has spoken.
  [[noreturn]] void refuse(const std::string& reason) const;
};

}  // namespace hopfit
