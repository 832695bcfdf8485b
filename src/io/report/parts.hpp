#pragma once

#include <span>

#include "io/report/html.hpp"
#include "text/report_content.hpp"

// The parts of a report's page.
namespace hopfit {

/// The page around some <section> elements: its title, facts, verdict and checks, style and scripts.
Html whole_page(const ReportContent& content, const Html& sections);

/// With its key and caption.
Html network_figure(const Distribution& model, const NetworkContent& network);
/// For a lattice too large to show its edges: tiles coloured by their edges' mean. `edges` join vertices
/// numbered from 0, row by row.
Html lattice_tiles(std::span<const EdgeStrength> edges, std::size_t rows, std::size_t columns);

Html weight_histogram(std::span<const NetworkEdge> edges);
Html margin_plot(std::span<const MarginPoint> points);
Html correlation_plot(std::span<const double> by_lag, double band);

Html table_section(std::span<const Variable> variables, const ResultTable& table);

/// The files of assets/.
Html page_style();
Html page_script();

}  // namespace hopfit
