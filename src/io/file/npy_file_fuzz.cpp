#include "io/file/npy_file.hpp"
#include "testing/fuzz.hpp"
#include "testing/temp_folder.hpp"

namespace hopfit {
namespace {

testing::FuzzSeeds npy_seeds() {
  const testing::TempFolder folder;
  write_npy(folder / "a.npy", {2, 3}, std::vector<float>{1, 2, 3, 4, 5, 6});
  return {testing::bytes_of(folder / "a.npy")};
}

void check_npy(std::string_view input) {
  static const testing::TempFolder folder;
  testing::replace_file(folder / "a.npy", input);
  std::vector<float> values;
  read_npy(folder / "a.npy", {2, 3}, values);
  testing::ensure(values.size() == 6, "the array has its shape");
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(Npy, hopfit::npy_seeds(), hopfit::check_npy)
