#include "api/plmc_files.hpp"

#include <fmt/core.h>

#include "family/contacts.hpp"
#include "family/frequencies.hpp"
#include "io/file/output_file.hpp"
#include "machine/control.hpp"

namespace hopfit {
namespace {

template <class Stored, class Values>
void write_each_as(const Values& values, OutputFile& file) {
  const std::vector<Stored> stored(std::begin(values), std::end(values));
  file.write({reinterpret_cast<const char*>(stored.data()), stored.size() * sizeof(Stored)});
}

// plmc's theta is the share at which neighbours may differ, and is negative for equal weights.
void write_plmc_header(const Family& family, OutputFile& file) {
  const FamilyFit& fit = family.fit;
  const std::size_t kept = family.sequences.rows();
  write_each_as<std::int32_t>(
      std::array<std::size_t, 5>{family.sites.size(), family.potts.levels, kept,
                                 family.neighbours.size() - kept, static_cast<std::size_t>(fit.iterations)},
      file);
  write_each_as<float>(std::array{fit.identity > 0 ? 1 - fit.identity : -1, fit.field_ridge,
                                  fit.coupling_ridge, 0.0, family.effective_sequences()},
                       file);
  file.write(family.sites.letters);
  write_each_as<float>(family.neighbours, file);
  for (std::size_t site = 0; site < family.sites.size(); ++site)
    file.write(std::string{family.sites.focus_letter(site)});
  write_each_as<std::int32_t>(family.sites.positions, file);
}

}  // namespace

void write_plmc_parameters(const Family& family, const std::filesystem::path& path) {
  const std::size_t sites = family.sites.size();
  const LetterShares frequencies(family);
  OutputFile file(path);
  const auto write_pairs = [&](const auto& table_of) {
    for (std::size_t i = 0; i < sites; ++i) {
      check_cancelled();
      for (std::size_t j = i + 1; j < sites; ++j) write_each_as<float>(table_of(i, j), file);
    }
  };
  write_plmc_header(family, file);
  for (std::size_t i = 0; i < sites; ++i) write_each_as<float>(frequencies.of_site(i), file);
  write_each_as<float>(family.potts.fields, file);
  write_pairs([&](std::size_t i, std::size_t j) { return frequencies.of_pair(i, j); });
  write_pairs([&](std::size_t i, std::size_t j) { return family.potts.table(i, j); });
  file.close();
}

void write_plmc_couplings(const Family& family, const std::filesystem::path& path) {
  const Sites& sites = family.sites;
  OutputFile file(path);
  for (const auto& [i, j, score] : contact_scores(family.potts)) {
    file.write(fmt::format("{} {} {} {} 0 {:f}\n", sites.positions[i], sites.focus_letter(i),
                           sites.positions[j], sites.focus_letter(j), score));
  }
  file.close();
}

}  // namespace hopfit
