#pragma once

#include "machine/scratch_folder.hpp"

namespace hopfit::testing {

using TempFolder = ScratchFolder;

}  // namespace hopfit::testing
