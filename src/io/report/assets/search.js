// One search, for the figure and all the tables.

// By variable, its name.
const names = new Map([
  ...[...document.querySelectorAll(".node")].map(node => [node.dataset.v, titleOf(node)]),
  ...tables.flatMap(table => table.rows).flatMap(
    row => variablesOf(row).map((v, place) => [v, row.cells[0].children[place].textContent])),
]);

function variableNamed(name) {
  const plain = text => folded(text).replace(/\s/g, "");
  const all = [...names];
  return (all.find(([, own]) => own === name) ?? all.find(([, own]) => plain(own) === plain(name)))?.[0];
}

// A name may hold quotes itself, so the longest quoted text that is a name wins.
function quotedVariable(text) {
  for (const {index} of [...text.matchAll(/["“”'‘’]/g)].reverse()) {
    const variable = index > 0 ? variableNamed(text.slice(1, index)) : undefined;
    if (variable !== undefined) return {variable, length: index + 1};
  }
  return null;
}

// A name in quotes is that variable alone. Any other word, or phrase in quotes, may be part of a text.
function parseQuery(text) {
  const query = {variables: [], words: []};
  while ((text = text.replace(/^[\s:×]+/, ""))) {
    const quoted = /^["“'‘]/.test(text) && quotedVariable(text);
    const [taken, phrase, word] = /^["“„]([^"“”]*)["“”]?|^([^\s:]+)/.exec(text);
    if (quoted) query.variables.push(quoted.variable);
    else if (phrase || word) query.words.push(folded(phrase || word));
    text = text.slice(quoted ? quoted.length : taken.length);
  }
  return query;
}

// Those in quotes; or else the one so named, those with every word, or those with any.
function variablesMeant(text, {variables, words}) {
  if (variables.length > 0 || words.length === 0) return variables;
  const named = variableNamed(text);
  if (named !== undefined) return [named];
  const having = test => [...names].filter(([, name]) => test(word => folded(name).includes(word))).map(([v]) => v);
  const withAll = having(has => words.every(has));
  return withAll.length > 0 ? withAll : having(has => words.some(has));
}

const search = make("input", {
  id: "search", type: "search", ariaLabel: "Search the network and the tables",
  placeholder: "Search by variable, level or status",
});
const matches = make("output", {id: "matches"});
const picture = document.querySelector(".network");
const network = picture && new Network(picture, name => {
  search.value = name === null ? "" : `"${name}"`;
  runSearch({reveal: false});
});

function runSearch(options) {
  const query = parseQuery(search.value);
  const rows = tables.reduce((sum, table) => sum + table.filter(query), 0);
  matches.value = search.value.trim() === "" ? "" : `${rows} ${rows === 1 ? "row" : "rows"} found`;
  network?.mark(variablesMeant(search.value, query), options);
}

search.addEventListener("input", () => runSearch({reveal: true}));
if (tables.length > 0) document.getElementById("checks").after(make("div", {className: "finder"}, search, matches));
