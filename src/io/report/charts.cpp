#include <algorithm>
#include <cmath>

#include "io/report/parts.hpp"

namespace hopfit {
namespace {

// The least of 1, 2 or 5 times a power of ten that is at least `value`.
double round_step(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= value) return factor * power;
  }
  return 10 * power;
}

struct ChartAxis {
  std::string title;
  double low, high;
};

// An SVG picture with a frame, two axes and their ticks.
class Chart {
 public:
  Chart(double width, double height, ChartAxis x, ChartAxis y)
      : right_(width - 12), bottom_(height - 38), x_(std::move(x)), y_(std::move(y)) {
    html.add("<svg class='chart' viewBox='0 0 {} {}' role='img' aria-label='{} against {}'>", width, height,
             y_.title, x_.title);
    for (const double tick : ticks(x_, width / 55)) {
      html.add("<path class='grid' d='M{0:.1f} {1}V{2}'/><text x='{0:.1f}' y='{3}'>{4:g}</text>",
               this->x(tick), kTop, bottom_, bottom_ + 15, tick);
    }
    for (const double tick : ticks(y_, height / 45)) {
      html.add(
          "<path class='grid' d='M{0} {1:.1f}H{2}'/><text class='end' x='{3}' y='{1:.1f}' "
          "dy='4'>{4:g}</text>",
          kLeft, this->y(tick), right_, kLeft - 5, tick);
    }
    html.add("<text x='{}' y='{}'>{}</text><text transform='translate(11 {}) rotate(-90)'>{}</text>",
             (kLeft + right_) / 2, height - 5, x_.title, (kTop + bottom_) / 2, y_.title);
  }

  double x(double value) const { return kLeft + (value - x_.low) / (x_.high - x_.low) * (right_ - kLeft); }
  double y(double value) const { return bottom_ - (value - y_.low) / (y_.high - y_.low) * (bottom_ - kTop); }

  void box(const char* style, double x1, double x2, double y1, double y2) {
    html.add("<path class='bar {}' d='M{:.1f} {:.1f}H{:.1f}V{:.1f}H{:.1f}z'/>", style, x(x1), y(y1), x(x2),
             y(y2), x(x1));
  }

  Html finish() { return html.add("</svg>"); }

  Html html;

 private:
  static constexpr double kLeft = 56, kTop = 8;

  static std::vector<double> ticks(const ChartAxis& axis, double most) {
    const double step = round_step((axis.high - axis.low) / most);
    std::vector<double> values;
    for (auto i = std::lround(std::ceil(axis.low / step)); static_cast<double>(i) <= axis.high / step + 1e-9;
         ++i)
      values.push_back(static_cast<double>(i) * step);
    return values;
  }

  double right_, bottom_;
  ChartAxis x_, y_;
};

// Points on the same pixel are drawn once.
void add_dots(Chart& chart, std::span<const MarginPoint> points, bool joint) {
  std::vector<std::pair<long, long>> pixels;
  for (const MarginPoint& point : points) {
    if (point.joint == joint)
      pixels.emplace_back(std::lround(chart.x(point.fitted)), std::lround(chart.y(point.observed)));
  }
  std::ranges::sort(pixels);
  pixels.erase(std::unique(pixels.begin(), pixels.end()), pixels.end());
  chart.html.add("<path class='dots {}' stroke-width='{}' d='", joint ? "joint" : "single",
                 points.size() < 300 ? 6 : 3);
  for (const auto& [x, y] : pixels) chart.html.add("M{} {}h0", x, y);
  chart.html.add("'/>");
}

}  // namespace

Html weight_histogram(std::span<const NetworkEdge> edges) {
  constexpr std::size_t kBins = 60;
  const bool signs =
      std::ranges::all_of(edges, [](const EdgeStrength& edge) { return edge.sign.has_value(); });
  const auto value = [&](const EdgeStrength& edge) { return signs ? edge.weight() : edge.size; };
  const double high = std::max(std::ranges::max(edges, {}, &EdgeStrength::size).size, 1e-9);
  const double low = signs ? -high : 0;
  const double width = (high - low) / kBins;
  std::vector<double> percents(kBins);
  for (const EdgeStrength& edge : edges)
    percents[std::min(static_cast<std::size_t>((value(edge) - low) / width), kBins - 1)] +=
        100.0 / edges.size();
  Chart chart(600, 130, {signs ? "weights of all edges" : "sizes of all edges", low, high},
              {"% of edges", 0, std::ranges::max(percents)});
  for (std::size_t bin = 0; bin < kBins; ++bin) {
    const double start = low + width * static_cast<double>(bin);
    const char* style = !signs ? "unsigned" : 2 * bin < kBins ? "negative" : "positive";
    if (percents[bin] > 0) chart.box(style, start, start + 0.9 * width, 0, percents[bin]);
  }
  return chart.finish();
}

Html margin_plot(std::span<const MarginPoint> points) {
  double top = 0.01;
  for (const MarginPoint& point : points) top = std::max({top, point.observed, point.fitted});
  top = std::min(1.1 * top, 1.0);
  Chart chart(310, 270, {"fitted share", 0, top}, {"observed share", 0, top});
  chart.html.add("<path class='rule' d='M{} {}L{} {}'/>", chart.x(0), chart.y(0), chart.x(top), chart.y(top));
  add_dots(chart, points, true);
  add_dots(chart, points, false);
  return chart.finish().add(
      "<p class='key'><span class='dot single'>one variable</span> <span class='dot "
      "joint'>several</span></p>");
}

Html correlation_plot(std::span<const double> by_lag, double band) {
  const auto [least, most] = std::ranges::minmax(by_lag);
  const double room = std::max(2 * band, 1e-6);
  const double end = static_cast<double>(by_lag.size()) + 0.6;
  Chart chart(480, 170, {"rows apart", 0.4, end},
              {"correlation", std::min(least, -room), std::max(most, room)});
  chart.box("band", 0.4, end, -band, band);
  for (std::size_t i = 0; i < by_lag.size(); ++i) {
    const auto lag = static_cast<double>(i + 1);
    chart.box("unsigned", lag - 0.3, lag + 0.3, 0, by_lag[i]);
  }
  return chart.finish();
}

}  // namespace hopfit
