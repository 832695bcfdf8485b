#include "io/report/page.hpp"

#include <algorithm>

#include "io/report/parts.hpp"
#include "text/wording.hpp"

namespace hopfit {
namespace {

Html page_head(const ReportContent& content) {
  return Html().add(
      "<head><meta charset='utf-8'><meta name='viewport' content='width=device-width, initial-scale=1'>\n"
      "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; img-src data:; "
      "style-src 'unsafe-inline'; script-src 'unsafe-inline'\">\n"
      "<link rel='icon' href='data:,'><title>{} · hopfit report</title>\n<style>{}</style></head>\n",
      content.title, page_style());
}

Html page_header(const ReportContent& content) {
  Html html;
  html.add("<header><h1>{}</h1><ul id='facts'>", content.title);
  for (const std::string& fact : content.facts) html.add("<li>{}</li>", fact);
  return html.add("</ul></header>\n");
}

Html checks_section(const ReportContent& content) {
  constexpr const char* kClasses[] = {"attention", "fine", "unchecked"};
  constexpr const char* kMarks[] = {"!", "✓", "–"};
  std::vector<ReportCheck> checks = content.checks;
  std::ranges::stable_sort(checks, {}, &ReportCheck::verdict);
  Html html;
  html.add("<section id='checks'><h2>What needs attention</h2><ul>\n");
  for (const ReportCheck& check : checks) {
    const auto verdict = static_cast<std::size_t>(check.verdict);
    html.add("<li class='{0}'><i role='img' aria-label='{0}'>{1}</i><b>{2}.</b> <span>{3}</span></li>\n",
             kClasses[verdict], kMarks[verdict], check.topic, check.text);
  }
  html.add("</ul>");
  if (!content.notes.empty()) {
    html.add("<details><summary>{} from the fit</summary>", counted(content.notes.size(), "note"));
    for (const std::string& note : content.notes) html.add("<p>{}</p>", note);
    html.add("</details>");
  }
  return html.add("</section>\n");
}

Html text_table(const TextTable& table) {
  Html html;
  html.add("<table class='brief'><thead><tr>");
  for (const std::string& column : table.columns) html.add("<th>{}</th>", column);
  html.add("</tr></thead><tbody>");
  for (const auto& row : table.rows) {
    html.add("<tr>");
    for (const std::string& cell : row) html.add("<td>{}</td>", cell);
    html.add("</tr>\n");
  }
  return html.add("</tbody></table>");
}

Html panel_section(const DataPanel& panel) {
  Html html;
  html.add("<section id='{}'><h2>{}</h2>", panel.id, panel.title);
  if (!panel.margins.empty()) html.add("<figure>{}</figure>", margin_plot(panel.margins));
  if (!panel.correlations.empty())
    html.add("{}", correlation_plot(panel.correlations, panel.chance_correlation));
  if (!panel.table.rows.empty()) html.add("{}", text_table(panel.table));
  return html.add("<p class='caption'>{}</p></section>\n", panel.caption);
}

}  // namespace

std::string report_page(const Distribution& model, const ReportContent& content) {
  const std::vector<EdgeStrength> edges = edge_strengths(model);
  Html html;
  html.add("<!DOCTYPE html>\n<html lang='en'>{}<body>{}<main>", page_head(content), page_header(content));
  Html left =
      Html().add("<section id='network'><h2>The network</h2>{}</section>\n", network_figure(model, edges));
  Html right = checks_section(content);
  for (const DataPanel& panel : content.panels)
    (panel.margins.empty() ? right : left).add("{}", panel_section(panel));
  html.add("<div class='overview'><div>{}</div><div>{}</div></div>", left, right);
  html.add("<section id='parameters'><h2>Parameters</h2>{}</section></main>\n", parameter_table(model));
  html.add("<footer>Made by hopfit {}</footer><script>{}</script></body></html>\n", HOPFIT_VERSION,
           page_script());
  return html.text();
}

}  // namespace hopfit
