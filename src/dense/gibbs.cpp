#include "dense/gibbs.hpp"

#include <algorithm>

#include <cmath>
#include "data/aligned.hpp"
#include "dense/conditional_kernels.hpp"
#include "dense/potts.hpp"
#include "inference/random.hpp"
#include "machine/lazy.hpp"
#include "machine/parallel_for.hpp"
#include "model/shards.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kChainsAShard = 256;

// For each site, a row of its logits for each letter of each site. Its own letters' rows hold its field.
struct SiteTables {
  explicit SiteTables(const PottsModel& model)
      : width(round_up(model.levels, kVectorBytes / sizeof(float))),
        size(model.sites * model.levels * width) {
    values.reserve(model.sites * size);
    for (std::size_t site = 0; site < model.sites; ++site) fill(model, site);
  }

  void fill(const PottsModel& model, std::size_t site) const {
    constexpr float kImpossible = -1e30F;
    const std::size_t levels = model.levels;
    float* row = values.data() + site * size;
    for (std::size_t other = 0; other < model.sites; ++other) {
      const float* const from = other == site
                                    ? &model.fields[site * levels]
                                    : model.table(std::min(site, other), std::max(site, other)).data();
      for (std::size_t b = 0; b < levels; ++b, row += width) {
        if (other > site) {
          for (std::size_t a = 0; a < levels; ++a) row[a] = from[a * levels + b];
        } else {
          std::copy_n(from + (other == site ? 0 : b * levels), levels, row);
        }
        std::fill(row + levels, row + width, other == site ? kImpossible : 0);
      }
    }
  }

  std::size_t width, size;
  Aligned<float> values;
};

// Some chains, as the lists of those rows that add up to their logits.
class ChainLists {
 public:
  ChainLists(const PottsModel& model, std::span<const std::uint8_t> letters)
      : levels_(model.levels), sites_a_part_(kCodesAPart / levels_), chains_(letters.size() / model.sites) {
    parts_.resize(round_up(model.sites, sites_a_part_) / sites_a_part_);
    for (std::size_t chain = 0; chain < chains_; ++chain) {
      for (std::size_t site = 0; site < model.sites; ++site)
        parts_[site / sites_a_part_].lists.add(code(site, letters[chain * model.sites + site]));
      for (IndexLists& part : parts_) {
        part.lists.end_list();
        part.rows.push_back(static_cast<std::uint32_t>(chain));
      }
    }
  }

  void set(std::size_t chain, std::size_t site, std::uint8_t letter) {
    parts_[site / sites_a_part_].lists.edit(chain)[site % sites_a_part_] = code(site, letter);
  }
  void add_logits(const float* table, std::size_t width, float* logits) const {
    for (std::size_t part = 0; part < parts_.size(); ++part)
      ConditionalKernels<float>::add_listed_rows(parts_[part], table + part * sites_a_part_ * levels_ * width,
                                                 width, logits);
  }

 private:
  static constexpr std::size_t kCodesAPart = 2 * kBlockCodes;

  std::uint16_t code(std::size_t site, std::uint8_t letter) const {
    return static_cast<std::uint16_t>(site % sites_a_part_ * levels_ + letter);
  }

  std::size_t levels_, sites_a_part_, chains_;
  std::vector<IndexLists> parts_;
};

std::uint8_t draw_letter(std::span<const float> odds, double uniform) {
  float total = 0;
  for (const float each : odds) total += each;
  const float target = static_cast<float>(uniform) * total;
  std::size_t letter = 0;
  float sum = 0;
  for (const float each : odds.first(odds.size() - 1)) letter += (sum += each) < target ? 1 : 0;
  return static_cast<std::uint8_t>(letter);
}

struct SweepsTask {
  static constexpr std::string_view kKind = "sweeps";
  struct Round {
    int first, end;  // of the sweeps
    std::uint64_t seed;
  };
  using Result = std::vector<std::uint8_t>;
  using Request = std::pair<std::size_t, Result>;  // the shard, and its chains' letters

  Lent<PottsModel> model;
  Lazy<SiteTables> tables{};

  Result run(const Round& round, const Request& request) const {
    const SiteTables& by_site = tables.get(*model);
    const std::size_t sites = model->sites;
    Result letters = request.second;
    const std::size_t chains = letters.size() / sites;
    ChainLists lists(*model, letters);
    Aligned<float> odds;
    for (std::size_t draw = round.first * sites; draw < round.end * sites; ++draw) {
      check_cancelled();
      const std::size_t site = draw % sites;
      const std::uint64_t stream = random_bits(round.seed, draw);
      lists.add_logits(by_site.values.data() + site * by_site.size, by_site.width,
                       odds.filled(chains * by_site.width, 0));
      ConditionalKernels<float>::to_odds(odds.data(), chains, by_site.width);
      for (std::size_t chain = 0; chain < chains; ++chain) {
        const std::uint8_t letter =
            draw_letter({odds.data() + chain * by_site.width, model->levels},
                        random_uniform(stream, request.first * kChainsAShard + chain));
        lists.set(chain, site, letters[chain * sites + site] = letter);
      }
    }
    return letters;
  }

  template <class Archive>
  void transfer(Archive& archive) {
    archive(model);
  }
};

// The mean share of sites at which each chain agrees with the one that is `shift` further on in `others`.
double agreement(const LetterMatrix& chains, const LetterMatrix& others, std::size_t shift) {
  const std::size_t size = chains.letters.size();
  std::size_t same = 0;
  for (std::size_t i = 0; i < size; ++i)
    same += chains.letters[i] == others.letters[(i + shift * chains.sites) % size] ? 1 : 0;
  return static_cast<double>(same) / static_cast<double>(size);
}

// The sweeps go in stretches of a few seconds a shard, after which a logged run can stop.
void sweep_in_stretches(const PottsModel& model, int sweeps, std::uint64_t seed, bool is_logged,
                        std::string_view stage_name, LetterMatrix& chains) {
  constexpr double kSecondsAPair = 1e-9;
  constexpr double kSecondsAStretch = 2;
  constexpr double kDrawsWorthTheModel = 2500;  // of each site; fewer take less time than sending the model
  const SweepsTask task{model};
  const Sharded sharded(task);
  const std::size_t size = kChainsAShard * model.sites;
  const double seconds_a_sweep = kSecondsAPair * static_cast<double>(size * model.sites);
  const int at_once =
      static_cast<int>(std::clamp<double>(kSecondsAStretch / seconds_a_sweep, 1, std::max(sweeps, 1)));
  const std::size_t count = round_up(chains.rows(), kChainsAShard) / kChainsAShard;
  const Shards shards{.count = count,
                      .seconds = seconds_a_sweep * static_cast<double>(count) * at_once,
                      .is_logged = is_logged,
                      .may_travel = static_cast<double>(chains.rows()) * sweeps > kDrawsWorthTheModel};
  const auto letters_of = [&](std::size_t shard) {
    return std::span(chains.letters)
        .subspan(shard * size, std::min(size, chains.letters.size() - shard * size));
  };
  const auto request = [&](std::size_t shard) {
    return SweepsTask::Request{shard, {letters_of(shard).begin(), letters_of(shard).end()}};
  };
  Stage stage(stage_name, static_cast<double>(count) * sweeps);
  for (int first = 0, end = 0; first < sweeps; first = end) {
    end = first + std::min(sweeps - first, at_once);
    sharded.map_reduce(shards, {first, end, seed}, request,
                       [&](std::size_t shard, const SweepsTask::Result& swept) {
                         std::ranges::copy(swept, letters_of(shard).begin());
                         stage.advance(end - first);
                       });
  }
}

}  // namespace

LetterMatrix scattered_chains(const PottsModel& model, std::size_t chains, std::uint64_t seed) {
  LetterMatrix scattered{model.sites, model.levels, std::vector<std::uint8_t>(chains * model.sites)};
  for (std::size_t i = 0; i < scattered.letters.size(); ++i)
    scattered.letters[i] = static_cast<std::uint8_t>(random_bits(seed, i) % model.levels);
  return scattered;
}

void sweep_chains(const PottsModel& model, int sweeps, std::uint64_t seed, LetterMatrix& chains) {
  sweep_in_stretches(model, sweeps, seed, false, "sweep", chains);
}

// Doubles the sweeps until the later half of them leaves a chain no more like its old self than like another
// chain, and changes the chains' likeness to each other no more.
PottsMixing measure_mixing(const PottsModel& model, std::uint64_t seed) {
  constexpr std::size_t kChains = 2 * kChainsAShard;
  constexpr int kFirstSweeps = 16;
  constexpr int kMostSweeps = 1024;
  constexpr double kUnnoticed = 0.02;  // of the sites at which two chains differ
  LetterMatrix chains = scattered_chains(model, kChains, seed);
  PottsMixing mixing{.sweeps = kFirstSweeps};
  const auto sweep = [&](LetterMatrix& moved, std::uint64_t turn) {
    sweep_in_stretches(model, mixing.sweeps, random_bits(seed, turn), keeps_checkpoint(), "test mixing",
                       moved);
  };
  sweep(chains, 0);
  const double noise = 2 / std::sqrt(static_cast<double>(chains.letters.size()));
  for (; !mixing.mixed && mixing.sweeps < kMostSweeps; mixing.sweeps *= 2) {
    const LetterMatrix before = chains;
    sweep(chains, mixing.sweeps);
    const double among = agreement(chains, chains, 1);
    const double limit = std::max(noise, kUnnoticed * (1 - among));
    mixing.mixed = agreement(chains, before, 0) - among < limit &&
                   std::abs(among - agreement(before, before, 1)) < limit;
  }
  return mixing;
}

LetterMatrix sample_potts(const PottsModel& model, std::size_t rows, std::uint64_t seed, int sweeps) {
  LetterMatrix chains = scattered_chains(model, rows, random_bits(~seed, 0));
  sweep_in_stretches(model, sweeps > 0 ? sweeps : measure_mixing(model, seed).sweeps, random_bits(~seed, 1),
                     keeps_checkpoint(), "sample", chains);
  return chains;
}

}  // namespace hopfit
