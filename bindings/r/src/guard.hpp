#pragma once

#include "values.hpp"

namespace hopfit::r {

/// Runs `work` for R, and turns its exceptions into R's conditions once the C++ stack is unwound.
SEXP guarded(sexp (*work)(void*), void* argument);

template <class Work>
SEXP guarded(Work work) {
  return guarded([](void* self) -> sexp { return (*static_cast<Work*>(self))(); }, &work);
}

}  // namespace hopfit::r
