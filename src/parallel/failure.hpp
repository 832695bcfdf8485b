#pragma once

#include <exception>
#include <string>

namespace hopfit {

/// An exception in a form that can cross ranks.
struct Failure {
  bool bad_input = false;
  std::string message;

  static Failure from(const std::exception_ptr& error);
  /// As the master throws it. Bad input reads the same wherever it was found; other errors name the rank.
  std::exception_ptr to_exception(int rank) const;

  template <class Archive>
  void transfer(Archive& archive) {
    archive(bad_input, message);
  }
};

}  // namespace hopfit
