#include "learn/learn_job.hpp"
#include "parallel/crew.hpp"

#include <algorithm>

namespace hopfit {
namespace {

struct VertexRange {
  VariableId first, last;
};

Bytes search_batch(const SearchData& data, VertexRange vertices) {
  NeighbourhoodSearch search(data);
  std::vector<Neighbourhood> found;
  for (VariableId v = vertices.first; v < vertices.last; ++v) found.push_back(search.select(v));
  return to_bytes(found);
}

// Every request holds all the columns, so the batches are few, however many the vertices.
class LearnJob final : public BatchJob {
 public:
  LearnJob(const Columns& columns, const RowWeights& weights, const SearchRules& rules)
      : data_(columns, weights, rules), weights_(weights) {}

  std::string_view kind() const override { return kLearnJobKind; }
  std::size_t batch_count() const override {
    constexpr std::size_t kMaxBatches = 128;
    constexpr std::size_t kLeastVertices = 4;
    return std::clamp<std::size_t>(data_.size() / kLeastVertices, 1, kMaxBatches);
  }
  double cost(std::size_t batch) const override { return vertices(batch).last - vertices(batch).first; }
  Bytes run(std::size_t batch) const override { return search_batch(data_, vertices(batch)); }
  Bytes request(std::size_t batch) const override {
    return to_bytes(data_.columns, weights_, data_.rules, vertices(batch));
  }
  void accept(std::size_t /*batch*/, std::span<const std::byte> result) override {
    std::ranges::move(from_bytes<std::vector<Neighbourhood>>(result), std::back_inserter(found));
  }

  std::vector<Neighbourhood> found;

 private:
  VertexRange vertices(std::size_t batch) const {
    const auto start = [&](std::size_t b) {
      return static_cast<VariableId>(b * data_.size() / batch_count());
    };
    return {start(batch), start(batch + 1)};
  }

  SearchData data_;
  const RowWeights& weights_;
};

}  // namespace

Bytes search_requested_batch(std::span<const std::byte> request) {
  VertexRange vertices{};
  Columns columns;
  RowWeights weights;
  SearchRules rules;
  ByteReader read(request);
  read(columns, weights, rules, vertices);
  return search_batch(SearchData(std::move(columns), weights, std::move(rules)), vertices);
}

std::vector<Neighbourhood> search_neighbourhoods(const Columns& columns, const RowWeights& weights,
                                                 const SearchRules& rules, Session& session) {
  LearnJob job(columns, weights, rules);
  run_batches(job, session);
  return std::move(job.found);
}

}  // namespace hopfit
