// time_values DATA SIDE [64]: the seconds of each call of the library on values in memory, as JSON, on one
// thread. The columns are integers of 32 bits, or of 64. DATA is a CSV file of whole numbers from a square
// lattice. A call that takes data starts from their columns, as it does in a binding. For impute, a cell is
// missing if its row and column, from 0, sum to a multiple of 10.
#include <fmt/core.h>

#include <cstdint>
#include <string>
#include <vector>

#include "hopfit/files.hpp"
#include "hopfit/fit.hpp"
#include "hopfit/learn.hpp"
#include "hopfit/use.hpp"
#include "stopwatch.hpp"

namespace {

using namespace hopfit;

template <class Integer>
class NumberColumns {
 public:
  NumberColumns(const Data& file, bool with_gaps) : rows_(file.rows()) {
    for (const Variable& variable : file.variables()) {
      std::vector<std::int32_t> codes(rows_);
      file.copy_codes(views_.size(), codes);
      std::vector<Integer>& values = values_.emplace_back(codes.begin(), codes.end());
      for (std::size_t row = 0; with_gaps && row < rows_; ++row) {
        if ((row + views_.size()) % 10 == 0) values[row] = Table::kMissing;
      }
      const auto type = sizeof(Integer) == 8 ? Numbers::Type::kInt64 : Numbers::Type::kInt32;
      const Numbers numbers{values.data(), type, sizeof(Integer), Table::kMissing};
      views_.push_back({.name = variable.name, .values = numbers});
    }
  }

  Data data() const { return {rows_, views_}; }

 private:
  std::size_t rows_;
  std::vector<std::vector<Integer>> values_;
  std::vector<ColumnView> views_;
};

// As timed(), with enough repeats for a call of a millisecond.
template <class Work>
double least_seconds(const Work& work) {
  double least = HUGE_VAL;
  for (const double start = now(); now() < start + 0.3;) least = std::min(least, timed(work));
  return least;
}

template <class Integer>
void time_calls(const Data& file, std::size_t side) {
  const NumberColumns<Integer> complete(file, false), gappy(file, true);
  const Terms terms = Terms::lattice({side, side});
  Session session(1);
  const Model model = fit(complete.data(), terms, {}, session);
  fmt::print(R"({{"fit": {}, "learn": {}, "score": {}, "sample": {}, "impute": {}, "query": {}}})"
             "\n",
             least_seconds([&] { fit(complete.data(), terms, {}, session); }),
             least_seconds([&] { learn(complete.data(), {}, {}, session); }),
             least_seconds([&] { score(model, complete.data(), {}, session); }),
             least_seconds([&] { sample(model, file.rows(), {}, {}, session); }),
             least_seconds([&] { impute(model, gappy.data(), false, {}, session); }),
             least_seconds([&] { query(model, {}, {}, session); }));
}

}  // namespace

int main(int argc, char** argv) {
  if (argc < 3) return 2;
  DataOptions options;
  options.path = argv[1];
  const bool is_wide = argc > 3 && std::string(argv[3]) == "64";
  (is_wide ? time_calls<std::int64_t> : time_calls<std::int32_t>)(read_data(options), std::stoul(argv[2]));
}
