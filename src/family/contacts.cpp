#include "family/contacts.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "text/frame_rows.hpp"

namespace hopfit {

std::vector<Contact> contact_scores(const PottsModel& model) {
  std::vector<Contact> contacts;
  contacts.reserve(model.pair_count());
  std::vector<double> means(model.sites);
  for (std::uint32_t i = 0; i < model.sites; ++i) {
    for (std::uint32_t j = i + 1; j < model.sites; ++j) {
      double squares = 0;
      for (const double coupling : model.table(i, j)) squares += coupling * coupling;
      contacts.push_back({i, j, std::sqrt(squares)});
      for (const std::uint32_t site : {i, j})
        means[site] += contacts.back().score / static_cast<double>(model.sites - 1);
    }
  }
  const double overall = std::accumulate(means.begin(), means.end(), 0.0) / static_cast<double>(model.sites);
  if (overall == 0) return contacts;
  for (Contact& contact : contacts) contact.score -= means[contact.i] * means[contact.j] / overall;
  return contacts;
}

std::vector<Contact> ranked_contacts(const PottsModel& model) {
  std::vector<Contact> contacts = contact_scores(model);
  std::ranges::stable_sort(contacts, std::greater(), &Contact::score);
  return contacts;
}

std::vector<Contact> distant_contacts(const Family& family, std::size_t most) {
  const std::vector<int>& positions = family.sites.positions;
  std::vector<Contact> contacts = ranked_contacts(family.potts);
  std::erase_if(contacts, [&](const Contact& pair) {
    return positions[pair.j] - positions[pair.i] < kLeastSeparation;
  });
  contacts.resize(std::min(most, contacts.size()));
  return contacts;
}

Frame contact_table(const Family& family) {
  using Whole = std::int64_t;
  const std::vector<int>& positions = family.sites.positions;
  FrameRows<Whole, Whole, double, Whole, Whole> rows("i", "j", "score", "position_i", "position_j");
  for (const auto& [i, j, score] : ranked_contacts(family.potts))
    rows.add(i + 1, j + 1, score, positions[i], positions[j]);
  Frame frame = rows.take();
  if (family.sites.focus.residues.empty()) frame.columns.resize(3);
  return frame;
}

}  // namespace hopfit
