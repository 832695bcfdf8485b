#include "inference/feature_products.hpp"

#include <algorithm>
#include <map>

#include "data/aligned.hpp"
#include "inference/transfer_kernels.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

using TreeInput = JunctionTree::Input;

// An input with the places of the features below it, which are numbered depth first.
struct Branch {
  const TreeInput* input;
  std::size_t first = 0, end = 0;
};

// Each node's branches with the costliest first, since only the later ones are walked down.
struct FeatureOrder {
  FeatureOrder(const JunctionTree& tree, const CellFeatures& features) : branches(tree.nodes.size()) {
    std::vector<double> costs;
    const auto cost = [&](const Branch& branch) {
      return branch.input->is_factor ? 0 : costs[branch.input->source];
    };
    for (std::size_t n = 0; n < tree.nodes.size(); ++n) {
      costs.push_back(tree.nodes[n].cells());
      for (const TreeInput& input : tree.inputs_of(tree.nodes[n]))
        costs[n] += cost(branches[n].emplace_back(Branch{&input}));
      std::ranges::stable_sort(branches[n], std::greater(), cost);
    }
    number(tree.nodes.size() - 1, Ragged<std::size_t>::grouped(tree.factors.size(), [&](const auto& add) {
             for (std::size_t f = 0; f < features.factors.size(); ++f) add(features.factors[f], f);
           }));
  }

  void number(std::size_t node, const Ragged<std::size_t>& by_factor) {
    for (Branch& branch : branches[node]) {
      branch.first = by_place.size();
      if (branch.input->is_factor) {
        std::ranges::copy(by_factor[branch.input->source], std::back_inserter(by_place));
      } else {
        number(branch.input->source, by_factor);
      }
      branch.end = by_place.size();
    }
    std::erase_if(branches[node], [](const Branch& branch) { return branch.first == branch.end; });
  }

  std::vector<std::vector<Branch>> branches;
  std::vector<std::size_t> by_place;
};

// The products of kFeatureLanes features, from some place on, with themselves and all later ones.
class ProductPass {
 public:
  ProductPass(const JunctionTree& tree, const CalibratedTree& calibrated, const CellFeatures& features,
              const FeatureOrder& order, double* matrix, std::size_t stride)
      : tree_(tree),
        calibrated_(calibrated),
        features_(features),
        order_(order),
        matrix_(matrix),
        stride_(stride) {}

  void run(std::size_t first) {
    first_ = first;
    release(rise(tree_.nodes.size() - 1));
  }

 private:
  // A table over an input of a node, or over the node's separator if `input` is null.
  struct Lanes {
    const TreeInput* input;
    std::size_t cells;
    AlignedDoubles numbers;
  };

  Lanes zeros(const TreeInput* input, std::size_t cells) {
    auto spare = spares_.extract(cells);
    Lanes lanes{input, cells, spare ? std::move(spare.mapped()) : AlignedDoubles()};
    lanes.numbers.filled(cells * kFeatureLanes, 0);
    return lanes;
  }
  void release(Lanes lanes) { spares_.emplace(lanes.cells, std::move(lanes.numbers)); }

  // Through each cell of the node, weighed by p(variable | separator), or by p(cell) if `jointly`.
  void transfer(std::size_t n, const Lanes& from, const Lanes& to, bool jointly) {
    const JunctionTree::Node& node = tree_.nodes[n];
    const std::size_t lines = node.block_cells / node.levels;
    std::vector<std::uint32_t>& line_of = lines_[node.levels];
    while (line_of.size() < node.block_cells)
      line_of.push_back(static_cast<std::uint32_t>(line_of.size() / node.levels));
    for (std::size_t block = 0; block < node.blocks; ++block) {
      if (block % 16 == 0) check_cancelled();
      const auto view = [&](const Lanes& lanes) {
        double* const cells = lanes.numbers.data();
        if (lanes.input == nullptr) return MappedLanes{cells + kFeatureLanes * block * lines, line_of.data()};
        return MappedLanes{cells + kFeatureLanes * tree_.maps[lanes.input->outer_map + block],
                           &tree_.maps[lanes.input->inner_map]};
      };
      const auto given = calibrated_.conditionals[n].subspan(block * node.block_cells, node.block_cells);
      const double* separator = &calibrated_.separators[n][block * lines];
      transfer_lanes(given, jointly ? separator : nullptr, line_of.data(), view(from), view(to));
    }
  }

  // Returns the features' means given the node's separator, counting only the features below it.
  Lanes rise(std::size_t n) {
    std::vector<Lanes> earlier;
    for (const Branch& branch : order_.branches[n]) {
      if (!earlier.empty()) {
        Lanes products = zeros(branch.input, branch.input->cells);
        for (const Lanes& means : earlier) transfer(n, means, products, true);
        descend(branch, std::move(products));
      }
      if (branch.end <= first_ || branch.first >= first_ + kFeatureLanes) continue;
      earlier.push_back(branch.input->is_factor ? indicators(branch) : rise(branch.input->source));
      earlier.back().input = branch.input;
    }
    Lanes means = zeros(nullptr, tree_.nodes[n].separator_cells);
    for (Lanes& part : earlier) {
      transfer(n, part, means, false);
      release(std::move(part));
    }
    return means;
  }

  // Also takes the products within the factor.
  Lanes indicators(const Branch& factor) {
    Lanes ones = zeros(factor.input, factor.input->cells);
    Lanes products = zeros(factor.input, factor.input->cells);
    for (std::size_t place = std::max(factor.first, first_);
         place < std::min(factor.end, first_ + kFeatureLanes); ++place) {
      for (const std::uint32_t cell : features_.cells[order_.by_place[place]]) {
        const std::size_t at = cell * kFeatureLanes + place - first_;
        ones.numbers.data()[at] = 1;
        products.numbers.data()[at] = calibrated_.of_factors[factor.input->source][cell];
      }
    }
    descend(factor, std::move(products));
    return ones;
  }

  // `products` holds each feature's mean product with the indicator of each of the branch's cells.
  void descend(const Branch& branch, Lanes products) {
    if (branch.input->is_factor) {
      for (std::size_t place = branch.first; place < branch.end; ++place) record(place, products);
      return release(std::move(products));
    }
    const std::size_t n = branch.input->source;
    products.input = nullptr;
    std::vector<Lanes> parts;
    for (const Branch& below : order_.branches[n])
      transfer(n, products, parts.emplace_back(zeros(below.input, below.input->cells)), false);
    release(std::move(products));
    for (std::size_t i = parts.size(); i-- > 0;) descend(order_.branches[n][i], std::move(parts[i]));
  }

  void record(std::size_t place, const Lanes& products) {
    const std::size_t g = order_.by_place[place];
    for (std::size_t lane = 0; lane < kFeatureLanes && first_ + lane <= place; ++lane) {
      const std::size_t f = order_.by_place[first_ + lane];
      double& product = matrix_[std::min(f, g) * stride_ + std::max(f, g)];
      for (const std::uint32_t cell : features_.cells[g])
        product += products.numbers.data()[cell * kFeatureLanes + lane];
    }
  }

  const JunctionTree& tree_;
  const CalibratedTree& calibrated_;
  const CellFeatures& features_;
  const FeatureOrder& order_;
  double* matrix_;
  std::size_t stride_;
  std::size_t first_ = 0;
  std::multimap<std::size_t, AlignedDoubles> spares_;          // by cells
  std::map<std::uint32_t, std::vector<std::uint32_t>> lines_;  // of a block's cells, by levels
};

// A thread holds a few tables as large as the largest separator. Together they stay near the tree's own size.
std::size_t threads_for(const JunctionTree& tree, std::size_t cells) {
  constexpr std::size_t kCellsWorthAThread = 20'000;
  const std::size_t largest =
      std::ranges::max(tree.nodes, {}, &JunctionTree::Node::separator_cells).separator_cells;
  return cells / std::max(8 * largest, kCellsWorthAThread);
}

}  // namespace

void add_feature_products(const JunctionTree& tree, const CalibratedTree& calibrated,
                          const CellFeatures& features, double* matrix, std::size_t stride) {
  if (tree.nodes.empty()) return;
  const FeatureOrder order(tree, features);
  parallel_for_with((order.by_place.size() + kFeatureLanes - 1) / kFeatureLanes,
                    [&] { return ProductPass(tree, calibrated, features, order, matrix, stride); },
                    [](ProductPass& pass, std::size_t group) { pass.run(group * kFeatureLanes); },
                    {.most_threads = threads_for(tree, calibrated.conditionals.items().size())});
}

}  // namespace hopfit
