#pragma once

#include <gtest/gtest.h>

#include <filesystem>
#include <string>

namespace hopfit::testing {

/// A path under the folder of reference data sets, which is not part of the repository.
inline std::filesystem::path shared_path(const std::string& relative) {
  return std::filesystem::path(HOPFIT_SHARED_DIR) / relative;
}

}  // namespace hopfit::testing

#define HOPFIT_NEEDS_SHARED_DATA()                                    \
  if (!std::filesystem::exists(hopfit::testing::shared_path("data"))) \
  GTEST_SKIP() << "the reference data sets are not in " HOPFIT_SHARED_DIR
