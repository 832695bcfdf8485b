#include "io/report/contact_page.hpp"

#include <algorithm>
#include <cmath>

#include "io/report/parts.hpp"

namespace hopfit {
namespace {

constexpr double kMapSide = 540, kMapMargin = 44;
constexpr const char *kClearColour = "#1f6fc0", *kFaintColour = "#9aa3b0";

class MapAxis {
 public:
  explicit MapAxis(const ContactMap& map) : first_(map.first_position), last_(map.last_position) {}

  double cell() const { return kMapSide / (last_ - first_ + 1); }
  double place(int position) const { return kMapMargin + (position - first_ + 0.5) * cell(); }
  /// At most ten round positions.
  std::vector<int> ticks() const {
    int step = 1;
    for (int turn = 0; (last_ - first_) / step >= 10; ++turn) step = turn % 3 == 1 ? step / 2 * 5 : step * 2;
    std::vector<int> positions;
    for (int position = (first_ + step - 1) / step * step; position <= last_; position += step)
      positions.push_back(position);
    return positions;
  }

 private:
  int first_, last_;
};

Html map_grid(const MapAxis& axis) {
  Html html;
  for (const int position : axis.ticks()) {
    html.add("<path d='M{0:.1f} {1}v{2}M{1} {0:.1f}h{2}' stroke='#eceef1'/>", axis.place(position),
             kMapMargin, kMapSide);
    html.add(
        "<text x='{0:.1f}' y='{1}' text-anchor='middle'>{2}</text>"
        "<text x='{1}' y='{0:.1f}' dy='4' text-anchor='end'>{2}</text>\n",
        axis.place(position), kMapMargin - 6, position);
  }
  return html.add("<path d='M{0} {0}h{1}v{1}h-{1}zl{1} {1}' fill='none' stroke='#aab2bd'/>\n", kMapMargin,
                  kMapSide);
}

// The best are drawn last, and largest.
Html map_dots(const ContactMap& map, const MapAxis& axis) {
  Html html;
  for (auto pair = map.pairs.rbegin(); pair != map.pairs.rend(); ++pair) {
    if (pair->score <= 0) continue;
    const double radius =
        std::clamp(axis.cell(), 4.5, 14.0) * (0.3 + 0.5 * std::sqrt(pair->score / map.pairs[0].score));
    html.add(
        "<g fill='{0}'><title>{1}: {2:.3f}</title><circle cx='{3:.1f}' cy='{4:.1f}' r='{5:.1f}'/>"
        "<circle cx='{4:.1f}' cy='{3:.1f}' r='{5:.1f}'/></g>\n",
        pair->score > map.noise ? kClearColour : kFaintColour, pair->title, pair->score,
        axis.place(pair->first), axis.place(pair->second), radius);
  }
  return html;
}

Html map_key(const ContactMap& map) {
  const auto entry = [](double x, const char* colour, const std::string& text) {
    return Html().add(
        "<circle cx='{0}' cy='{1}' r='5' fill='{2}'/><text x='{0}' y='{1}' dx='10' dy='4'>{3}</text>", x,
        kMapMargin + kMapSide + 18, colour, text);
  };
  return Html().add("{}{}\n",
                    entry(kMapMargin + 5, kClearColour, fmt::format("a score over {:.2g}", map.noise)),
                    entry(kMapMargin + 165, kFaintColour, "within reach of chance"));
}

Html contact_figure(const ContactMap& map) {
  const MapAxis axis(map);
  return Html().add(
      "<svg xmlns='http://www.w3.org/2000/svg' viewBox='0 0 {0} {1}' width='{0}' height='{1}' role='img' "
      "aria-label='The contact map' style='max-width:100%;height:auto;margin:auto' fill='#1d2430' "
      "font-family='sans-serif' font-size='12'><rect width='{0}' height='{1}' fill='#fff'/>\n"
      "<text x='{2}' y='16' text-anchor='middle'>Position</text>{3}{4}{5}</svg>\n",
      kMapMargin + kMapSide + 20, kMapMargin + kMapSide + 34, kMapMargin + kMapSide / 2, map_grid(axis),
      map_dots(map, axis), map_key(map));
}

}  // namespace

std::string contact_map_svg(const ContactMap& map) { return contact_figure(map).text(); }

std::string contact_page(std::span<const Variable> variables, const ReportContent& content,
                         const ContactMap& map) {
  Html html;
  html.add(
      "<section id='map'><h2>The contact map</h2><figure>{}</figure><p class='caption'>The best pairs that "
      "are {} or more positions apart, as many as there are sites. A larger dot is a higher score. Chance "
      "scatters scores to both sides of zero, and seldom twice as far up as the lowest lies down. In a deep "
      "alignment, many pairs below that mark are contacts too.</p></section>\n",
      contact_figure(map), map.least_separation);
  for (const ResultTable& table : content.tables) html.add("{}", table_section(variables, table));
  return whole_page(content, html).text();
}

}  // namespace hopfit
