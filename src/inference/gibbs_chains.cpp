#include "inference/gibbs_chains.hpp"

#include "data/indicators.hpp"
#include "inference/gibbs_kernels.hpp"
#include "inference/random.hpp"

namespace hopfit {

GibbsChains::GibbsChains(const FullConditionals& conditionals, std::uint64_t seed, std::size_t block)
    : conditionals_(&conditionals),
      block_(block),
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

void GibbsChains::free_only_missing(const Columns& columns) {
  free_.resize(conditionals_->size());
  for (VariableId v = 0; v < free_.size(); ++v) free_[v] = BlockPlane::missing_from(columns[v], block_);
}

void GibbsChains::hold(VariableId v) {
  free_.resize(conditionals_->size(), ~BlockPlane{});
  free_[v] = {};
}

void GibbsChains::clamp(std::span<const Level> evidence) {
  for (VariableId v = 0; v < evidence.size(); ++v) {
    if (evidence[v] == kMissingLevel) continue;
    hold(v);
    for (std::uint32_t level = 1; level < conditionals_->levels(v); ++level) {
      planes_[conditionals_->first_plane[v] + level - 1] =
          level == evidence[v] ? ~BlockPlane{} : BlockPlane{};
    }
  }
}

void GibbsChains::resample(bool uniform) {
  resample_block(*conditionals_, uniform, free_.empty() ? nullptr : free_.data(),
                 random_bits(seed_, sweeps_done_++), planes_.data());
}

void GibbsChains::sweep(int sweeps) {
  for (int i = 0; i < sweeps; ++i) resample(false);
}

BlockPlane GibbsChains::at(VariableId v, std::uint32_t level) const {
  const std::uint32_t first = conditionals_->first_plane[v];
  if (level > 0) return planes_[first + level - 1];
  BlockPlane others{};
  for (std::uint32_t p = first; p < conditionals_->first_plane[v + 1]; ++p) others = others | planes_[p];
  return ~others;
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

}  // namespace hopfit
