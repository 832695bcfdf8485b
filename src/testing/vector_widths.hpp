#pragma once

#include <gtest/gtest.h>

#include "data/vector_width.hpp"

namespace hopfit::testing {

/// Runs `check` once with each instruction set that this processor has, the widest last.
template <class Check>
void at_each_vector_width(const Check& check) {
  for (int width = 0; width <= static_cast<int>(widest_supported_vectors()); ++width) {
    SCOPED_TRACE("vector width " + std::to_string(width));
    vector_width() = static_cast<VectorWidth>(width);
    check();
  }
}

}  // namespace hopfit::testing
