#include "io/report/parts.hpp"

namespace hopfit {

Html page_style() {
  return Html::trusted(R"css(
:root { --ink: #1d2430; --soft: #59626f; --rule: #dfe3e8; --blue: #1f6fc0; --red: #d1492e; --plum: #4a3f78; }
* { box-sizing: border-box; }
body { max-width: 1240px; margin: 0 auto; padding: 14px 20px; background: #f5f6f8; color: var(--ink);
  font: 14px/1.45 system-ui, sans-serif; overflow-wrap: anywhere; }
h1 { margin: 0; font-size: 22px; }
h2 { margin: 0 0 8px; font-size: 16px; }
ul { margin: 0; padding: 0; list-style: none; }
svg { display: block; width: 100%; }
footer, output, .caption, .key, #facts { color: var(--soft); }
footer, .caption, .key { margin: 6px 0 0; font-size: 12.5px; }
#facts { margin-bottom: 12px; }
#facts li { display: inline; }
#facts li + li::before { content: " · "; }
section { min-width: 0; margin-bottom: 14px; padding: 14px 16px; background: white;
  border: 1px solid var(--rule); border-radius: 8px; }
figure { margin: 0; }
.overview, .maps { display: grid; column-gap: 14px; }
.overview > div { display: flex; flex-direction: column; min-width: 0; }
.overview section:last-child { flex: 1; }
@media (min-width: 1000px) {
  .overview { grid-template-columns: 11fr 9fr; }
  #margins { display: grid; grid-template: auto auto 1fr / 1fr 1fr; column-gap: 12px; }
  #margins h2 { grid-column: span 2; }
  #margins figure { grid-row: span 2; }
}

#checks li { position: relative; padding: 6px 0 6px 28px; border-top: 1px solid var(--rule); }
#checks i { position: absolute; left: 0; width: 19px; border-radius: 50%; color: white; text-align: center;
  font: bold 12px/19px system-ui, sans-serif; background: #a3abb6; }
#checks .attention i { background: #c26400; }
#checks .fine i { background: #2f8a57; }
#checks .attention span { display: block; }
#checks .fine span, #checks .unchecked span, summary { color: var(--soft); }
summary { margin-top: 6px; cursor: pointer; }
details p { white-space: pre-wrap; }

.positive, .single { --colour: var(--blue); }
.negative { --colour: var(--red); }
.unsigned { --colour: var(--plum); }
.joint { --colour: #e39b2d; }
.band { --colour: #dbe6f3; }
text { fill: var(--soft); font-size: 12px; text-anchor: middle; }
text.end { text-anchor: end; }
.edge, .dots, .tiles path { stroke: var(--colour); stroke-linecap: round; }
.edge.doubtful { stroke-dasharray: 4 3; stroke-linecap: butt; }
.network { overflow: visible; }
.node { cursor: pointer; }
.node circle { fill: var(--ink); stroke: white; stroke-width: 1; }
.node text { fill: var(--ink); font-weight: 600; stroke: white; stroke-width: 0.3em;
  stroke-linejoin: round; paint-order: stroke; }
.node text.level { fill: var(--soft); font-size: 11.5px; font-weight: 400; }
.maps { grid-auto-flow: column; grid-auto-columns: 1fr; }
.tiles { max-height: 480px; outline: 1px solid var(--rule); shape-rendering: crispEdges; }
.tiles path { stroke-linecap: butt; }
.chart { margin-top: 6px; }
#margins .chart { max-width: 360px; }
#rows .chart { max-width: 520px; }
.grid { stroke: #eceff2; }
.rule { stroke: var(--soft); }
.bar { fill: var(--colour); }
.dots { opacity: 0.75; }
.key > span { margin-right: 10px; white-space: nowrap; }
.key .line::before, .key .dot::before, .ramp { content: ""; display: inline-block; margin-right: 5px;
  vertical-align: middle; }
.key .line::before { width: 18px; border-top: 3px solid var(--colour); }
.key .doubtful::before { border-top-style: dashed; }
.key .dot::before { width: 8px; height: 8px; border-radius: 50%; background: var(--colour); }
.key .ramp { width: 90px; height: 10px; margin: 0 5px; background: linear-gradient(90deg, white, var(--plum)); }
.key .ramp.signed { background: linear-gradient(90deg, var(--red), white, var(--blue)); }

table { width: 100%; border-collapse: collapse; font-variant-numeric: tabular-nums; }
th, td { padding: 3px 8px; border-bottom: 1px solid var(--rule); text-align: right; white-space: nowrap; }
th:first-child, td:first-child, #parameters :is(th, td):is(:nth-child(2), :last-child) { text-align: left;
  white-space: normal; }
.brief { margin-top: 6px; font-size: 12.5px; }
.brief :is(th, td) { padding: 3px 4px; }
.scroll { max-height: 75vh; overflow: auto; }
.scroll table { min-width: 760px; }
.scroll th { position: sticky; top: 0; z-index: 1; background: white; cursor: pointer; }
.scroll th[aria-sort=ascending]::after { content: " ▲"; }
.scroll th[aria-sort=descending]::after { content: " ▼"; }
.scroll th:nth-child(6) { width: 24%; padding: 3px 0; font-weight: 400; cursor: auto; }
.scroll :is(th, td):nth-child(5) { padding-right: 28px; }
.scroll :is(th, td):last-child { padding-left: 28px; }
.scroll th span { display: inline-block; width: 33.3%; text-align: center; }
.scroll th span:first-child { text-align: left; }
.scroll th span:last-child { text-align: right; }
.scroll td:nth-child(6) { position: relative;
  background: linear-gradient(#b9c0c9, #b9c0c9) center / 1px 100% no-repeat; }
.scroll u { position: absolute; top: calc(50% - 3px); height: 6px; min-width: 3px; background: var(--plum); }
.flagged { background: #fff3e2; }
input { width: min(100%, 340px); padding: 6px 10px; border: 1px solid #b9c0c9; border-radius: 6px; font: inherit; }
@media print { .scroll { max-height: none; } }
)css");
}

Html page_script() {
  return Html::trusted(R"js(
"use strict";
const search = document.getElementById("search");
const table = document.querySelector("#parameters table");
const rows = [...table.tBodies[0].rows];
const text = (row, column) => row.cells[column].textContent;

// Every word must occur in the row. A search in quotes is one variable's whole name.
function filter() {
  const name = /^"(.*)"$/s.exec(search.value)?.[1];
  const words = search.value.toLowerCase().split(/[\s:]+/);
  const matches = row => name === undefined
    ? words.every(word => [0, 1, 6].some(column => text(row, column).toLowerCase().includes(word)))
    : ` × ${text(row, 0)} × `.includes(` × ${name} × `);
  for (const row of rows) row.hidden = !matches(row);
  const shown = rows.filter(row => !row.hidden).length;
  document.getElementById("matches").value = search.value ? `${shown} of ${rows.length}` : "";
}

function sortBy(heading) {
  const column = heading.cellIndex;
  const direction = heading.ariaSort === "ascending" ? -1 : 1;
  const collator = new Intl.Collator("en", {numeric: true});
  const number = row => parseFloat(text(row, column)) || 0;
  rows.sort((a, b) => direction * ([2, 3, 4].includes(column)
    ? number(a) - number(b) : collator.compare(text(a, column), text(b, column))));
  for (const other of heading.parentNode.cells) other.ariaSort = null;
  heading.ariaSort = direction > 0 ? "ascending" : "descending";
  table.tBodies[0].replaceChildren(...rows);
}

search.addEventListener("input", filter);
for (const heading of table.tHead.rows[0].cells) {
  if (heading.cellIndex !== 5) heading.addEventListener("click", () => sortBy(heading));
}
for (const node of document.querySelectorAll(".node")) {
  node.addEventListener("click", () => {
    search.value = `"${node.querySelector("title").textContent}"`;
    filter();
    document.getElementById("parameters").scrollIntoView({behavior: "smooth"});
  });
}
)js");
}

}  // namespace hopfit
