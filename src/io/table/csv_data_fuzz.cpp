#include "io/table/csv_data.hpp"
#include "testing/fuzz.hpp"

namespace hopfit {
namespace {

testing::FuzzSeeds csv_seeds() {
  std::string wide = "v";
  for (int c = 0; c < 70; ++c) wide += ",v" + std::to_string(c);
  for (int cell = 0; cell < 3 * 71; ++cell)
    wide += (cell % 71 == 0 ? "\n" : ",") + std::to_string(cell % 5 % 2);
  return {wide,
          "\uFEFFSurvey;\r\n;\r\na;b\r\nnon ; café\r\noui;\"t\"\"h\né\"\r\n1,0;NA\r\n",
          "\"\",\"a\",\"b\",\"Freq\"\n\"1\",\"y\",1.0,3\n\"2\",\"n\",+1,2\n\"3\",\"y\",-1,0\n",
          "a,b,,n\n1,\"\\\"q\\\"\",x,u\n-9,2,,u\n2,99,,v\n",
          "a,count,p\nx,1,25%\nx,3,75%\n",
          "a b\nr 0 x\ns 1 y\n",
          "a\tb\tw\n0\tyes\t1\n0\tYES\tx\n1\t?\t2\n"};
}

LoadedData read_fuzzed_csv(std::string_view text, const DataOptions& options) {
  CsvData file(TextInput("data.csv", text), options);
  return file.read(file.header().offered(), {});
}

void check_csv_values(const Dataset& data) {
  const Columns columns = data.load_all();
  for (std::size_t v = 0; v < columns.size(); ++v) {
    for (const Level level : columns.unpack(v)) {
      testing::ensure(level == kMissingLevel || level < data.variables[v].levels.size(),
                      "a value is a level");
    }
  }
}

void check_csv(std::string_view text) {
  DataOptions options;
  options.no_header = text.size() % 16 == 15 && !text.ends_with('\n');
  if (text.size() % 8 == 3 && !text.ends_with('\n')) options.empty = "no";
  if (text.size() % 8 == 5 && !text.ends_with('\n'))
    options.levels = {"1=" + std::string(text.substr(text.size() / 8 * 7))};
  const LoadedData loaded = read_fuzzed_csv(text, options);
  check_csv_values(loaded.data);
  // A last line without its ending takes the general path, and with it may take the vector paths.
  const LoadedData ended = read_fuzzed_csv(std::string(text) + '\n', options);
  testing::ensure(ended.fingerprint == loaded.fingerprint, "a final line ending changes nothing");
}

}  // namespace
}  // namespace hopfit

HOPFIT_FUZZ_TARGET(CsvData, hopfit::csv_seeds(), hopfit::check_csv)
