#pragma once

#include <stdexcept>

namespace hopfit {

/// Bad usage or input. The message names the place and the remedy. The program exits with 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// A run was to be resumed, but it has finished and its model is in place. The program exits with 0.
class AlreadyFinished : public InputError {
 public:
  using InputError::InputError;
};

/// A failure while running, such as a full disk. The program exits with 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// The run was asked to stop, and left a checkpoint. The program exits with 75.
class Interrupted : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Session::cancel() ended the call.
class Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("the call was cancelled") {}
};

}  // namespace hopfit
