#include "learn/learn_job.hpp"

#include <algorithm>
#include <memory>

#include "model/shards.hpp"
#include "scores/scored_search.hpp"

namespace hopfit {
namespace {

struct VertexRange {
  VariableId first, last;
};

class SearchTask {
 public:
  static constexpr std::string_view kKind = "learn";
  using Round = NoRound;
  using Request = VertexRange;
  using Result = std::vector<Neighbourhood>;

  SearchTask() = default;
  SearchTask(const Columns& columns, const RowWeights& weights, const SearchRules& rules)
      : weights_(weights), data_(std::make_unique<SearchData>(columns, weights, rules)) {}

  Result run(NoRound /*round*/, VertexRange vertices) const {
    if (!data_->rules.scales.empty()) return search_by_scores(*data_, vertices.first, vertices.last);
    NeighbourhoodSearch search(*data_);
    Result found;
    for (VariableId v = vertices.first; v < vertices.last; ++v) found.push_back(search.select(v));
    return found;
  }

  void transfer(ByteWriter& writer) const { writer(data_->columns, weights_, data_->rules); }
  void transfer(ByteReader& reader) {
    Columns columns;
    SearchRules rules;
    reader(columns, weights_, rules);
    data_ = std::make_unique<SearchData>(std::move(columns), *weights_, std::move(rules));
  }

 private:
  Lent<RowWeights> weights_;
  std::unique_ptr<SearchData> data_;
};

// A vertex's search takes many passes over all the columns.
std::size_t search_batch_count(const Columns& columns) {
  constexpr std::size_t kMaxBatches = 4096;
  constexpr std::size_t kManyValues = 1'000'000;
  const std::size_t least_vertices = columns.size() * columns.rows() >= kManyValues ? 1 : 4;
  return std::clamp<std::size_t>(columns.size() / least_vertices, 1, kMaxBatches);
}

}  // namespace

std::vector<Neighbourhood> search_neighbourhoods(const Columns& columns, const RowWeights& weights,
                                                 const SearchRules& rules) {
  const SearchTask task(columns, weights, rules);
  const std::size_t count = search_batch_count(columns);
  const auto start = [&](std::size_t batch) {
    return static_cast<VariableId>(batch * columns.size() / count);
  };
  std::vector<Neighbourhood> found;
  Sharded(task).map_reduce(
      {.count = count, .is_logged = true}, {},
      [&](std::size_t batch) {
        return VertexRange{start(batch), start(batch + 1)};
      },
      [&](std::size_t /*batch*/, SearchTask::Result&& some) {
        std::ranges::move(some, std::back_inserter(found));
      });
  return found;
}

}  // namespace hopfit
