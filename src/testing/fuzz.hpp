#pragma once

#include <cstdint>
#include <filesystem>
#include <fstream>
#include <random>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

#include "hopfit/error.hpp"
#include "io/file/output_file.hpp"

// A NAME_fuzz.cpp file gives a parser some sound inputs and a check, in HOPFIT_FUZZ_TARGET(Name, seeds,
// check). Any input must pass the check or be refused with InputError. Ordinarily that is a test on seeded
// damage to the inputs. With the CMake option HOPFIT_FUZZ it is a libFuzzer program,
// run as NAME_fuzz CORPUS_FOLDER.
namespace hopfit::testing {

using FuzzSeeds = std::vector<std::string>;
using FuzzCheck = void (*)(std::string_view input);

inline void ensure(bool holds, const char* property) {
  if (!holds) throw std::logic_error(property);
}

inline std::string bytes_of(const std::filesystem::path& path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

/// Truncating a file would wait for the disk, and removing it does not.
inline void replace_file(const std::filesystem::path& path, std::string_view bytes) {
  std::filesystem::remove(path);
  write_file(path, bytes);
}

inline bool is_accepted(FuzzCheck check, std::string_view input) try {
  check(input);
  return true;
} catch (const InputError&) {
  return false;
}

/// One of the seeds, with a few stretches replaced by a byte, a large number or a piece of another seed.
inline std::string damaged(const FuzzSeeds& seeds, std::mt19937& random) {
  const auto below = [&](std::size_t limit) { return random() % limit; };
  std::string input = seeds[below(seeds.size())];
  for (auto edits = 1 + below(3); edits > 0; --edits) {
    const std::string& donor = seeds[below(seeds.size())];
    const std::string pieces[] = {"", std::string(1, static_cast<char>(random())), "99999999999",
                                  donor.substr(below(donor.size()), 1),
                                  donor.substr(below(donor.size()), below(12))};
    const std::string& piece = pieces[below(std::size(pieces))];
    const std::size_t replaced = below(2) == 0 ? piece.size() : below(3);
    input.replace(below(input.size() + 1), replaced, piece);
  }
  return input;
}

}  // namespace hopfit::testing

#ifdef HOPFIT_LIBFUZZER
#define HOPFIT_FUZZ_TARGET(name, seeds, check)                                                    \
  extern "C" int LLVMFuzzerInitialize(const int* argc, char*** argv) {                            \
    const std::filesystem::path corpus = (*argv)[*argc - 1];                                      \
    if (!std::filesystem::is_directory(corpus)) return 0;                                         \
    int number = 0;                                                                               \
    for (const auto& seed : (seeds)) hopfit::write_file(corpus / std::to_string(++number), seed); \
    return 0;                                                                                     \
  }                                                                                               \
  extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {             \
    hopfit::testing::is_accepted(check, {reinterpret_cast<const char*>(data), size});             \
    return 0;                                                                                     \
  }
#else
#include <gtest/gtest.h>

namespace hopfit::testing {

inline void survive_damage(const FuzzSeeds& seeds, FuzzCheck check) {
  for (const std::string& seed : seeds) EXPECT_TRUE(is_accepted(check, seed)) << seed;
  std::mt19937 random(1);
  for (int trial = 0; trial < 1500; ++trial) {
    const std::string input = damaged(seeds, random);
    ASSERT_NO_THROW(is_accepted(check, input)) << ::testing::PrintToString(input);
  }
}

}  // namespace hopfit::testing

#define HOPFIT_FUZZ_TARGET(name, seeds, check) \
  TEST(Fuzz, name) { hopfit::testing::survive_damage(seeds, check); }
#endif
