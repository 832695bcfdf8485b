#include "inference/sampling/gibbs_chains.hpp"

#include "data/indicators.hpp"
#include "inference/random.hpp"
#include "inference/sampling/row_slices.hpp"
#include "machine/parallel_for.hpp"

namespace hopfit {

GibbsChains::GibbsChains(const FullConditionals& conditionals, std::uint64_t seed, std::size_t block,
                         std::size_t rows)
    : conditionals_(&conditionals),
      block_(block),
      rows_(rows),
      seed_(random_bits(seed, block)),
      planes_(conditionals.state_planes() + conditionals.most_products) {}

void GibbsChains::load(const Columns& columns) {
  BlockPlane* plane = planes_.data();
  for (VariableId v = 0; v < conditionals_->size(); ++v) {
    for (std::uint32_t level = 1; level < conditionals_->levels(v); ++level, ++plane) {
      match_level(columns[v], level, block_ * kBlockWords, kBlockWords, plane->data());
    }
  }
}

void GibbsChains::hold(VariableId v) {
  free_.resize(conditionals_->size(), ~BlockPlane{});
  free_[v] = {};
}

void GibbsChains::clamp(std::span<const Level> evidence) {
  for (VariableId v = 0; v < evidence.size(); ++v) {
    if (evidence[v] == kMissingLevel) continue;
    hold(v);
    set_level(v, ~BlockPlane{}, evidence[v]);
  }
}

std::uint64_t GibbsChains::next_seed() { return random_bits(seed_, seeds_used_++); }

ChainBlock GibbsChains::pass_with(std::uint64_t seed) {
  return {conditionals_, planes_.data(), free_.empty() ? nullptr : free_.data(), rows_, streams_, seed};
}

ChainBlock GibbsChains::next_pass() {
  check_cancelled();
  return pass_with(next_seed());
}

void GibbsChains::sweep(int sweeps) {
  for_each_row_slice(pass_with(0), sweeps * conditionals_->sweep_seconds(), [this, sweeps](ChainBlock slice) {
    for (int i = 0; i < sweeps; ++i) {
      check_cancelled();
      slice.seed = random_bits(seed_, seeds_used_ + i);
      resample_block(slice, false);
    }
  });
  seeds_used_ += sweeps;
}

BlockPlane GibbsChains::at(VariableId v, std::uint32_t level) const {
  const std::uint32_t first = conditionals_->first_plane[v];
  if (level > 0) return planes_[first + level - 1];
  BlockPlane others{};
  for (std::uint32_t p = first; p < conditionals_->first_plane[v + 1]; ++p) others = others | planes_[p];
  return ~others;
}

void GibbsChains::set_level(VariableId v, std::size_t row, Level level) {
  for (std::uint32_t l = 1; l < conditionals_->levels(v); ++l)
    planes_[conditionals_->first_plane[v] + l - 1].assign(row, l == level);
}

void GibbsChains::set_level(VariableId v, const BlockPlane& rows, Level level) {
  for (std::uint32_t l = 1; l < conditionals_->levels(v); ++l) {
    BlockPlane& plane = planes_[conditionals_->first_plane[v] + l - 1];
    plane = l == level ? plane | rows : plane & ~rows;
  }
}

void GibbsChains::store(BlockColumns& out) const {
  for (VariableId v = 0; v < conditionals_->size(); ++v) {
    const std::uint32_t levels = conditionals_->levels(v);
    for (std::uint32_t bit = 0; bit < plane_count(levels); ++bit) {
      BlockPlane plane{};
      for (std::uint32_t level = 1; level < levels; ++level) {
        if ((level >> bit & 1) != 0) plane = plane | at(v, level);
      }
      out.set(v, bit, block_, plane);
    }
  }
}

Columns GibbsChains::columns() const {
  BlockColumns result(conditionals_->all_levels(), rows_);
  store(result);
  return result.columns();
}

Columns run_chains(const FullConditionals& conditionals, std::size_t rows, std::uint64_t seed,
                   const std::function<void(GibbsChains&, std::size_t)>& run) {
  BlockColumns result(conditionals.all_levels(), rows, BlockColumns::Start::kUnset);
  Stage stage("sample", static_cast<double>(block_count(rows)));
  parallel_for(block_count(rows), [&](std::size_t block) {
    GibbsChains chains(conditionals, seed, block);
    run(chains, block);
    chains.store(result);
    stage.advance();
  });
  return result.columns();
}

}  // namespace hopfit
