#pragma once

#include "machine/control.hpp"

// Stands in for a session, below the folder that has the real one.
namespace hopfit::testing {

template <class Work>
auto on_threads(int threads, const Work& work) {
  Control control;
  control.set_threads(threads);
  const RoleScope scope({&control});
  return work();
}

}  // namespace hopfit::testing
