#include "api/pack.hpp"

#include <gtest/gtest.h>

#include "input/problem.hpp"
#include "io/dataset/data_file.hpp"
#include "io/file/output_file.hpp"
#include "testing/temp_folder.hpp"
#include "text/fingerprint.hpp"

namespace hopfit {
namespace {

TEST(Pack, ManyBlocksGiveWhatTheCsvGives) {
  const testing::TempFolder folder;
  std::string text = "a,b,n\n";
  for (int row = 0; row < 1500; ++row) {
    const std::string late = row == 1400 ? "NA" : std::to_string(row > 1100 ? row % 5 : 3 + row % 2);
    text += std::to_string(row % 3) + "," + late + "," + std::to_string(row % 7) + "\n";
  }
  write_file(folder / "data.csv", text);
  PackOptions options;
  options.data.path = folder / "data.csv";
  options.data.count = "n";
  options.data.baselines = {"b=2"};
  options.out = folder / "data.hpk";
  EXPECT_EQ(pack(options, 1).rows, 1500);

  DataOptions packed;
  packed.path = options.out;
  const Dataset expected = load_data(*open_data(options.data), options.data).data;
  const LoadedData loaded = load_data(*open_data(packed), packed);
  EXPECT_EQ(loaded.data.variables, expected.variables);
  EXPECT_EQ(loaded.data.weights.counts, expected.weights.counts);
  for (const int v : {0, 1}) EXPECT_EQ(loaded.data.load_all().unpack(v), expected.load_all().unpack(v));
  const auto file = open_data(packed);
  EXPECT_EQ(file->read(file->header().offered(), {}).fingerprint, fingerprint(expected));
}

}  // namespace
}  // namespace hopfit
