#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "data/columns.hpp"
#include "model/term_set.hpp"

namespace hopfit {

/// A chain of completions: the data, with each row's missing values drawn given its observed ones, by a
/// Sampler's sweeps. A worker is sent its rows once, and keeps them and their completion for the next draw.
class MissingDraws {
 public:
  /// Keeps a reference to `terms`. The chains go on from `start`, a completion of the same data, or begin
  /// uniformly if that has no column.
  MissingDraws(const TermSet& terms, Columns data, Columns start = {});
  MissingDraws(const MissingDraws&) = delete;
  MissingDraws& operator=(const MissingDraws&) = delete;
  ~MissingDraws();

  /// Overwrites the last result, and so its copies too. Use a new seed each time.
  const Columns& next(std::span<const double> parameters, int sweeps, std::uint64_t seed);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace hopfit
