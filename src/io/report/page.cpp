#include "io/report/page.hpp"

#include <algorithm>

#include "io/report/parts.hpp"
#include "text/text.hpp"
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

Html check_list(const ReportContent& content, std::initializer_list<ReportCheck::Verdict> verdicts) {
  constexpr const char* kClasses[] = {"attention", "note", "aside", "unchecked", "fine"};
  constexpr const char* kMarks[] = {"!", "i", "i", "–", "✓"};
  Html html;
  for (const ReportCheck& check : content.checks) {
    if (std::ranges::count(verdicts, check.verdict) == 0) continue;
    const auto verdict = static_cast<std::size_t>(check.verdict);
    html.add("<li class='{0}'><i role='img' aria-label='{0}'>{1}</i><b>{2}.</b> <span>{3}</span>",
             kClasses[verdict], kMarks[verdict], check.topic, check.text);
    html.add("{}</li>\n", check.advice.empty() ? Html() : Html().add(" <em>{}</em>", check.advice));
  }
  return html;
}

Html checks_section(const ReportContent& content) {
  using enum ReportCheck::Verdict;
  const auto count = [&](ReportCheck::Verdict verdict) {
    return std::ranges::count(content.checks, verdict, &ReportCheck::verdict);
  };
  Html html;
  html.add("<section id='checks'><p id='verdict'>{}</p><ul>\n{}</ul>", content.verdict,
           check_list(content, {kAttention, kNote}));
  std::string asides;
  for (const ReportCheck& check : content.checks) {
    if (check.verdict == kAside) asides += (asides.empty() ? "" : ", ") + fold_case(check.topic);
  }
  if (!asides.empty())
    html.add("<details><summary>Also: {}</summary><ul>\n{}</ul></details>", asides,
             check_list(content, {kAside}));
  html.add("<details><summary>{} passed{}</summary><ul>\n{}</ul></details>", counted(count(kFine), "check"),
           count(kUnchecked) == 0 ? "" : fmt::format(", {} not made", count(kUnchecked)),
           check_list(content, {kUnchecked, kFine}));
  if (!content.notes.empty()) {
    html.add("<details id='notes'><summary>{} from the fit</summary>", counted(content.notes.size(), "note"));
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

Html whole_page(const ReportContent& content, const Html& sections) {
  return Html().add(
      "<!DOCTYPE html>\n<html lang='en'>{}<body>{}<main>{}{}</main>\n"
      "<footer>Made by hopfit {}</footer><script>{}</script></body></html>\n",
      page_head(content), page_header(content), checks_section(content), sections, HOPFIT_VERSION,
      page_script());
}

std::string report_page(const Distribution& model, const ReportContent& content) {
  Html html;
  html.add("<section id='network'><h2>The network</h2>{}</section>\n",
           network_figure(model, content.network));
  for (const ResultTable& table : content.tables) html.add("{}", table_section(model.variables, table));
  html.add("<div class='panels'>");
  for (const DataPanel& panel : content.panels) html.add("{}", panel_section(panel));
  return whole_page(content, html.add("</div>")).text();
}

}  // namespace hopfit
