#include "api/saved_model.hpp"

#include <fmt/core.h>

#include <algorithm>

#include "hopfit/error.hpp"
#include "inference/exact_inference.hpp"
#include "io/file/binary_file.hpp"
#include "io/file/text_input.hpp"
#include "io/models/model_folder.hpp"
#include "io/models/uai.hpp"
#include "machine/memory.hpp"
#include "text/json.hpp"
#include "text/text.hpp"

namespace hopfit {
namespace {

bool ends_with_line_break(const std::filesystem::path& path) {
  const BinaryFile file(path, BinaryFile::Mode::kRead);
  return file.size() > 0 && file.read(file.size() - 1, 1)[0] == std::byte{'\n'};
}

// A number that is cut short is still a number, so only a line break or a status shows that a line is whole.
void refuse_cut_parameters(const std::filesystem::path& path, double recorded) {
  if (recorded == 0 || !is_regular_file(path) || ends_with_line_break(path)) return;
  const std::string text = read_text(path);
  const std::size_t lines = std::max<std::size_t>(split_lines(text).size(), 1);
  const auto ends_text = [&](std::string_view end) { return text.ends_with(end); };
  if (static_cast<double>(lines) > recorded || ends_text("\r") ||
      std::ranges::any_of(kStatusNames, ends_text))
    return;
  throw InputError(
      fmt::format("{}, line {}: the file is cut short here, with {} of the {:.0f} parameters that run.json "
                  "counts; copy it "
                  "again, or if you removed the rest, end the line with a line break",
                  path.string(), lines, lines - 1, recorded));
}

Distribution load_model_folder(const std::filesystem::path& folder, std::vector<std::string>& notes) {
  const Json run = exists(folder / "run.json") ? read_json(folder / "run.json") : Json();
  const double recorded = run["parameters"].is_number() ? run["parameters"].number() : 0;
  if (!run["equations"].is_null() && run["equations"].string() == "failed") {
    notes.push_back(
        fmt::format("Warning: the fit of {} failed: its margins are far from those of its data. The notes in "
                    "its run.json say "
                    "what to try.",
                    folder.string()));
  }
  const std::filesystem::path file = folder / "parameters.csv";
  refuse_cut_parameters(file, recorded);
  std::size_t listed = 0;
  Distribution model = read_model_folder(folder, &listed);
  if (static_cast<double>(listed) < recorded) {
    notes.push_back(fmt::format(
        "Warning: {} lists {} parameters, and run.json counts {:.0f}. The others are taken as zero; "
        "if you did not remove them, copy the folder again.",
        file.string(), listed, recorded));
  }
  return model;
}

}  // namespace

Distribution load_model(const std::string& path, std::vector<std::string>& notes) {
  std::error_code absent;
  if (std::filesystem::is_directory(path, absent)) return load_model_folder(path, notes);
  if (!std::filesystem::exists(path, absent))
    throw InputError(fmt::format("there is no {}; name a model folder or a .uai file", path));
  return parse_uai(read_text(path), path);
}

double cells_in(double memory) {
  constexpr double kShareForTree = 0.75;  // the rest is for the answer, threads' stacks and the allocator
  if (!(memory >= 0))
    throw InputError(fmt::format("--memory is {}; give a number of gigabytes, such as 4", memory));
  const double bytes = std::clamp(kShareForTree * memory_available(), 0.0, memory * 1e9);
  return std::min(bytes / ExactInference::kBytesPerCell, kMostTreeCells);
}

}  // namespace hopfit
