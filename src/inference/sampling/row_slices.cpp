#include "inference/sampling/row_slices.hpp"

#include <algorithm>
#include <vector>

#include "machine/parallel_for.hpp"

namespace hopfit {
namespace {

void copy_words(const BlockPlane* from, BlockPlane* to, std::size_t planes, std::size_t first,
                std::size_t end) {
  for (std::size_t p = 0; p < planes; ++p) {
    for (std::size_t w = 0; w < kBlockWords; ++w) {  // with a fixed count this is one masked move
      if (w >= first && w < end) to[p][w] = from[p][w];
    }
  }
}

}  // namespace

// A plane is one cache line, so each thread works on a copy.
void for_each_row_slice(const ChainBlock& block, double seconds,
                        const std::function<void(ChainBlock)>& pass) {
  constexpr double kSecondsToCopyAPlane = 1e-8;
  const std::size_t words = block.rows / 64;
  const std::size_t planes = block.conditionals->state_planes();
  const auto worth_copying =
      static_cast<std::size_t>(seconds / (2 * kSecondsToCopyAPlane * static_cast<double>(planes + 1)));
  const std::size_t slices = std::min({words, worth_copying, threads_worth(seconds)});
  if (slices <= 1) return pass(block);
  parallel_for(slices, [&](std::size_t i) {
    thread_local std::vector<BlockPlane> own;
    own.resize(std::max(own.size(), planes + block.conditionals->most_products));
    const std::size_t first = i * words / slices;
    const std::size_t end = (i + 1) * words / slices;
    ChainBlock slice = block;
    slice.planes = own.data();
    slice.first_row = 64 * first;
    slice.rows = 64 * end;
    copy_words(block.planes, slice.planes, planes, first, end);
    pass(slice);
    copy_words(slice.planes, block.planes, planes, first, end);
  });
}

}  // namespace hopfit
