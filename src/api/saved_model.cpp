#include "api/saved_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hopfit/error.hpp"
#include "inference/exact_inference.hpp"
#include "io/file/text_input.hpp"
#include "io/models/model_folder.hpp"
#include "io/models/uai.hpp"

namespace hopfit {

Model load_model(const std::string& path) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) return read_model_folder(path);
  if (!std::filesystem::exists(path, absent))
    throw InputError(fmt::format("there is no {}; name a model folder or a .uai file", path));
  return parse_uai(read_text(path), path);
}

double cells_in(double memory) {
  if (!(memory >= 0))
    throw InputError(fmt::format("--memory is {}; give a number of gigabytes, such as 4", memory));
  return std::min(memory * 1e9 / ExactInference::kBytesPerCell, kMostTreeCells);
}

}  // namespace hopfit
