#include <algorithm>
#include <cmath>
#include <set>

#include "io/report/drawing.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

constexpr std::size_t kKeyCharacters = 36;

class KeyMaker {
 public:
  KeyMaker(const Distribution& model, const NetworkContent& network, const Drawing& drawing)
      : model_(model), network_(network), drawing_(drawing), style_(drawing) {}

  std::vector<KeyEntry> colours() const {
    std::set<std::uint32_t> used;
    for (const Drawing::Node& node : drawing_.nodes) used.insert(network_.colours[node.variable]);
    if (!network_.has_own_groups) return communities(used);
    const std::vector<std::string> names = distinct_labels(network_.colour_names, kKeyCharacters);
    std::vector<KeyEntry> key;
    key.reserve(used.size());
    for (const std::uint32_t colour : used)
      key.push_back(swatch(colour, colour == NetworkContent::kNoColour ? "no group" : names[colour]));
    return key;
  }

  std::vector<KeyEntry> kinds() const {
    std::vector<KeyEntry> key;
    const auto [together, opposed] = sign_words();
    if (any([](const NetworkEdge& edge) { return edge.sign.value_or(-1) >= 0; }))
      key.push_back(line(sample(1), together));
    if (any([](const NetworkEdge& edge) { return edge.sign.value_or(0) < 0; }))
      key.push_back(line(sample(-1), opposed));
    if (any([](const NetworkEdge& edge) { return !edge.sign; }))
      key.push_back(line(sample({}), "no order or no trend, so no sign"));
    add_marks(key);
    return key;
  }

  // Round values below the full size.
  std::vector<KeyEntry> widths() const {
    std::vector<KeyEntry> key;
    if (drawing_.lines.empty()) return key;
    for (const double share : {0.2, 0.5, 1.0}) {
      const double size = share * style_.full_size();
      const double value = network_.is_binary ? std::exp(2 * size) : size;
      const double excess = network_.is_binary ? value - 1 : value;
      const double power = std::pow(10, std::floor(std::log10(excess)));
      const double step = excess < 2 * power ? power / 5 : power;
      const double rounded = std::floor(value / step + 1e-6) * step;
      if (!std::isfinite(rounded)) continue;
      NetworkEdge edge = sample({});
      edge.size = network_.is_binary ? std::log(rounded) / 2 : rounded;
      key.push_back(line(edge, network_.is_binary ? fmt::format("odds ratio {0:g} or 1/{0:g}", rounded)
                                                  : fmt::format("weight {:g}", rounded)));
    }
    return key;
  }

  std::vector<KeyEntry> omissions() const {
    if (drawing_.nodes.size() == model_.variables.size() && drawing_.lines.size() == network_.edges.size())
      return {};
    return {{{},
             fmt::format("drawn: {} of {}, and {} of {}", grouped_digits(drawing_.nodes.size()),
                         counted(model_.variables.size(), "variable"), grouped_digits(drawing_.lines.size()),
                         counted(network_.edges.size(), "edge")),
             0}};
  }

 private:
  template <class Test>
  bool any(const Test& test) const {
    return std::ranges::any_of(drawing_.lines, test, &Drawing::Line::edge);
  }

  NetworkEdge sample(std::optional<int> sign) const { return {{0, 0, 0.6 * style_.full_size(), sign}}; }

  KeyEntry line(const NetworkEdge& edge, std::string text) const {
    return {Html().add("<path {} d='M2 7h20'/>",
                       edge.differs ? style_.band_attributes(edge) : style_.edge_attributes(edge)),
            std::move(text)};
  }

  static KeyEntry swatch(std::uint32_t colour, std::string text) {
    return {Html().add(
                "<rect x='1' y='1' width='12' height='12' rx='6' fill='{}' stroke='{}' stroke-width='0.8'/>",
                NetworkStyle::node_colour(colour), NetworkStyle::kSoftInk),
            std::move(text), 14};
  }

  std::vector<KeyEntry> communities(std::set<std::uint32_t> used) const {
    constexpr std::size_t kMostListed = 12;
    used.erase(NetworkContent::kNoColour);
    if (used.size() < 2) return {};
    if (used.size() > kMostListed) return {{{}, fmt::format("colours: {} communities", used.size()), 0}};
    std::vector<KeyEntry> key{{{}, "community", 0}};
    for (const std::uint32_t colour : used) key.push_back(swatch(colour, network_.colour_names[colour]));
    return key;
  }

  void add_marks(std::vector<KeyEntry>& key) const {
    if (NetworkEdge edge = sample({}); any([](const NetworkEdge& own) { return !own.is_determined(); })) {
      edge.status = Status::kBoundary;
      key.push_back(line(edge, "size not determined"));
    }
    if (NetworkEdge edge = sample({}); any(&NetworkEdge::is_unstable)) {
      edge.frequency = 0;
      key.push_back(line(edge, "unstable in the bootstrap"));
    }
    if (NetworkEdge edge = sample({}); any(&NetworkEdge::differs)) {
      edge.differs = true;
      key.push_back(line(edge, "differs between the groups"));
    }
  }

  // In the user's own words, if all the binary variables have the same levels.
  std::pair<std::string, std::string> sign_words() const {
    if (any([](const NetworkEdge& edge) { return edge.sign && !edge.is_binary; }))
      return {"rise together", "one rises as the other falls"};
    const auto pairs = binary_levels(model_, drawing_);
    if (std::ranges::any_of(drawing_.nodes, [](const Drawing::Node& node) { return !node.level.empty(); }))
      return {"the levels shown go together", "they avoid each other"};
    if (pairs.size() != 1) return {"second levels go together", "they avoid each other"};
    const std::vector<std::string> levels = distinct_labels(*pairs.begin(), kKeyCharacters);
    return {fmt::format("{0} goes with {0}", levels[1]),
            fmt::format("{} goes with {}", levels[1], levels[0])};
  }

  const Distribution& model_;
  const NetworkContent& network_;
  const Drawing& drawing_;
  NetworkStyle style_;
};

}  // namespace

std::vector<std::vector<KeyEntry>> network_key(const Distribution& model, const NetworkContent& network,
                                               const Drawing& drawing) {
  const KeyMaker maker(model, network, drawing);
  return {maker.colours(), maker.kinds(), maker.widths(), maker.omissions()};
}

}  // namespace hopfit
