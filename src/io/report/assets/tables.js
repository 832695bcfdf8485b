"use strict";
// Sorts, filters and prints the tables of results.

const make = (tag, properties, ...children) => {
  const element = Object.assign(document.createElement(tag), properties);
  element.append(...children);
  return element;
};
const variablesOf = element => element.dataset.v.split(" ");
const folded = text => text.normalize("NFKC").toLowerCase();

const PRINTED_ROWS = 250;
const collator = new Intl.Collator("en", {numeric: true});
const numberIn = text => parseFloat(text.replace("<", ""));
// By a column's kind: the key that it is sorted on, and whether the first click puts the largest first.
const ORDERS = {
  size: [text => Math.abs(numberIn(text)), true],
  ratio: [text => Math.abs(Math.log(numberIn(text))), true],
  number: [numberIn, true],
  chance: [numberIn, false],
  text: [text => text, false],
};

class ResultTable {
  constructor(section) {
    this.table = section.querySelector("table");
    this.count = section.querySelector("output");
    this.rows = [...this.table.tBodies[0].rows];
    this.unprinted = section.appendChild(make("p", {className: "caption unprinted"}));
    for (const heading of this.table.querySelectorAll("th[data-kind]")) {
      heading.addEventListener("click", () => this.sortBy(heading));
    }
    this.filter({variables: [], words: []});
  }

  // Cells without a number go last either way.
  sortBy(heading) {
    const [keyOf, isLargestFirst] = ORDERS[heading.dataset.kind];
    const isDescending = heading.hasAttribute("aria-sort")
      ? heading.getAttribute("aria-sort") === "ascending" : isLargestFirst;
    const keys = new Map(this.rows.map(row => [row, keyOf(row.cells[heading.cellIndex].textContent)]));
    const compare = (a, b) => Number.isNaN(a) - Number.isNaN(b) ||
      (isDescending ? -1 : 1) * (typeof a === "string" ? collator.compare(a, b) : a - b);
    this.rows.sort((a, b) => compare(keys.get(a), keys.get(b)));
    for (const other of heading.parentNode.cells) other.removeAttribute("aria-sort");
    heading.setAttribute("aria-sort", isDescending ? "descending" : "ascending");
    this.table.tBodies[0].replaceChildren(...this.rows);
    this.limitPrint();
  }

  // Shows the rows that have all these variables and words, and returns how many they are.
  filter({variables, words}) {
    const textOf = row => folded([...row.querySelectorAll("b, .t")].map(cell => cell.textContent).join("\n"));
    let shown = 0;
    for (const row of this.rows) {
      row.hidden = !(variables.every(v => variablesOf(row).includes(v)) &&
                     words.every(word => textOf(row).includes(word)));
      if (!row.hidden) ++shown;
    }
    this.count.value = variables.length + words.length > 0 ? `${shown} of ${this.rows.length}` : this.rows.length;
    this.limitPrint();
    return shown;
  }

  limitPrint() {
    const shown = this.rows.filter(row => !row.hidden);
    shown.forEach((row, place) => row.classList.toggle("surplus", place >= PRINTED_ROWS));
    this.unprinted.textContent = shown.length > PRINTED_ROWS
      ? `The first ${PRINTED_ROWS} of ${shown.length} rows are printed. Search or sort the page to choose others.` : "";
  }
}

const tables = [...document.querySelectorAll(".results")].map(section => new ResultTable(section));
addEventListener("beforeprint", () => {
  for (const details of document.querySelectorAll("#checks details:not(#notes)")) details.open = true;
});

