#pragma once

#include <cstddef>

// The stated limits. Input past one of them is refused before anything large is allocated.
namespace hopfit {

inline constexpr std::size_t kMaxLevels = 1000;
inline constexpr std::size_t kMaxTermSize = 20;
inline constexpr std::size_t kMaxParameters = 200'000'000;
/// For each size k over 2, the terms of that size times k (k - 1): the variables in all their facets.
inline constexpr std::size_t kMaxSubtermEntries = 100'000'000;
inline constexpr std::size_t kMaxFieldBytes = 1'000'000;
/// In a graph that is read without data, where one large number would stand for that many vertices.
inline constexpr std::size_t kMaxUnlistedVertices = 50'000'000;
inline constexpr std::size_t kMaxFormulaTerms = 10'000'000;

}  // namespace hopfit
