// Zooms, explores and saves the figure of the network.

const SVG = "http://www.w3.org/2000/svg";
const titleOf = element => element.querySelector("title").textContent;

function download(blob, ending) {
  const name = `${document.querySelector("h1").textContent}-network.${ending}`;
  make("a", {href: URL.createObjectURL(blob), download: name}).click();
}

// The figure as it was made, key and all, whatever has been zoomed or marked since.
class SavedFigure {
  constructor(svg) {
    this.svg = svg.cloneNode(true);
  }

  text() {
    return new XMLSerializer().serializeToString(this.svg);
  }

  saveSvg() {
    download(new Blob([this.text()], {type: "image/svg+xml"}), "svg");
  }

  // Enough for 300 dots an inch across a page, within what a browser's canvas holds.
  async savePng() {
    const image = make("img", {src: `data:image/svg+xml,${encodeURIComponent(this.text())}`});
    await image.decode();
    const scale = Math.min(Math.max(2400 / image.width, 2), 4000 / Math.max(image.width, image.height));
    const canvas = make("canvas", {width: image.width * scale, height: image.height * scale});
    canvas.getContext("2d").drawImage(image, 0, 0, canvas.width, canvas.height);
    canvas.toBlob(blob => download(blob, "png"));
  }
}

// The picture's size within a box that scrolls.
class Viewport {
  constructor(svg) {
    const box = svg.querySelector(".drawing").dataset.box;
    [this.width, this.height] = box.split(" ").slice(2).map(Number);
    this.svg = svg;
    this.frame = svg.parentNode;
    svg.setAttribute("viewBox", box);
    svg.setAttribute("width", this.width);
    svg.setAttribute("height", this.height);
    svg.style.setProperty("--natural", `${1.2 * this.width}px`);
    this.reset();
    addEventListener("resize", () => this.frame.offsetWidth !== this.frameWidth && this.reset());
    this.frame.addEventListener("wheel", event => this.onWheel(event), {passive: false});
    this.frame.addEventListener("pointermove", event => this.onMove(event));
  }

  // A small picture is shown whole. In a narrow window, names of 9 pixels come before that.
  reset() {
    this.frameWidth = this.frame.offsetWidth;
    const tallest = Math.max(0.85 * innerHeight, 0.75 * this.frameWidth);
    this.whole = Math.min((this.frameWidth - 1) / this.width, tallest / this.height, 1.35);
    const first = this.frameWidth < 600 ? Math.max(this.whole, 0.76) : this.whole;
    this.frame.style.height = `${Math.ceil(Math.min(first * this.height, tallest)) + 1}px`;
    this.setScale(first);
    this.frame.scrollTo((this.frame.scrollWidth - this.frame.clientWidth) / 2,
                        (this.frame.scrollHeight - this.frame.clientHeight) / 2);
  }

  setScale(scale) {
    this.scale = Math.min(Math.max(scale, this.whole), 4);
    this.svg.style.width = `${this.scale * this.width}px`;
    this.svg.style.height = `${this.scale * this.height}px`;
    this.frame.classList.toggle("zoomed", this.scale > this.whole);
  }

  // Keeps the point at (x, y) of the window in its place.
  zoom(factor, {x, y} = middleOf(this.frame)) {
    const before = this.svg.getBoundingClientRect();
    this.setScale(this.scale * factor);
    const after = this.svg.getBoundingClientRect();
    this.frame.scrollBy(after.x + (x - before.x) / before.width * after.width - x,
                        after.y + (y - before.y) / before.height * after.height - y);
  }

  // Brings a node to the middle, with a name that can be read.
  reveal(node) {
    if (this.scale < 0.7) this.setScale(0.9);
    const [from, to] = [middleOf(this.frame), middleOf(node)];
    this.frame.scrollBy(to.x - from.x, to.y - from.y);
  }

  // A pinch on a touchpad comes as the wheel with Ctrl.
  onWheel(event) {
    if (!event.ctrlKey && !event.metaKey) return;
    event.preventDefault();
    this.zoom(Math.exp(-Math.max(-30, Math.min(event.deltaY, 30)) / 120), event);
  }

  onMove(event) {
    if (event.pointerType === "mouse" && event.buttons === 1 && this.svg.contains(event.target)) {
      this.frame.scrollBy(-event.movementX, -event.movementY);
    }
  }
}

function middleOf(element) {
  const box = element.getBoundingClientRect();
  return {x: box.x + box.width / 2, y: box.y + box.height / 2};
}

// Moves the key out of the picture, so that it neither shrinks nor scrolls away.
function keyAsText(legend) {
  legend.remove();
  return [...legend.children].map(group => make("p", {className: "key"}, ...[...group.children].map(entry => {
    const text = entry.removeChild(entry.lastChild);
    if (!entry.firstChild) return make("span", {}, text.textContent);
    const sample = document.createElementNS(SVG, "svg");
    sample.setAttribute("width", text.getAttribute("x") - 4);
    sample.setAttribute("height", 14);
    sample.append(...entry.children);
    return make("span", {}, sample, text.textContent);
  })));
}

const ARROWS = {ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1]};
const HINT = innerWidth < 600
  ? "Drag the picture to see the rest, or press Fit. Tap a variable for its neighbours."
  : "Point at an edge to read it, and click a variable for its neighbours. " +
    "By keyboard: the arrows move between variables, Enter picks one, and + and − zoom.";

class Network {
  // onPick is called with a variable's name, or with null for none.
  constructor(svg, onPick) {
    const saved = new SavedFigure(svg);
    this.drawing = svg.querySelector(".drawing");
    this.nodes = new Map([...svg.querySelectorAll(".node")].map(node => [node.dataset.v, node]));
    this.lines = [...this.drawing.querySelectorAll("path")];
    this.onPick = onPick;
    this.resting = HINT;
    this.readout = make("output", {className: "readout", value: HINT});
    svg.parentNode.before(this.readout);
    svg.parentNode.after(...keyAsText(svg.querySelector(".legend")));
    this.viewport = new Viewport(svg);
    this.addTools(saved);
    this.listen(svg);
  }

  addTools(saved) {
    const button = (id, text, title, onclick) => make("button", {id, title, ariaLabel: title, onclick}, text);
    const heading = document.querySelector("#network h2");
    document.getElementById("network").prepend(make("div", {className: "tools"}, heading,
      button("zoom-out", "−", "Zoom out", () => this.viewport.zoom(1 / 1.4)),
      button("zoom-in", "+", "Zoom in", () => this.viewport.zoom(1.4)),
      button("zoom-fit", "Fit", "Fit the whole network", () => this.viewport.setScale(0)),
      button("save-svg", "Save SVG", "Save SVG, with the key", () => saved.saveSvg()),
      button("save-png", "Save PNG", "Save PNG, with the key", () => saved.savePng())));
  }

  // The figure is one stop for the Tab key.
  listen(svg) {
    svg.setAttribute("role", "group");
    for (const node of this.nodes.values()) {
      node.setAttribute("role", "button");
      node.tabIndex = -1;
    }
    this.stop = this.nodes.values().next().value;
    this.stop.tabIndex = 0;
    const frame = svg.parentNode;
    frame.addEventListener("click", event => this.onClick(event));
    frame.addEventListener("keydown", event => this.onKey(event));
    frame.addEventListener("pointerover", event => this.describe(event.target.closest(".node, .edge")));
    frame.addEventListener("pointerleave", () => this.describe(null));
    frame.addEventListener("focusin", event => this.describe(event.target.closest(".node")));
  }

  onClick(event) {
    const node = event.target.closest(".node");
    if (node) this.onPick(node.classList.contains("hit") ? null : titleOf(node));
  }

  onKey(event) {
    const node = event.target.closest(".node");
    if (!node || event.ctrlKey || event.metaKey || event.altKey) return;
    if (event.key in ARROWS) this.moveFocus(this.nearest(node, ARROWS[event.key]));
    else if (event.key === "Enter" || event.key === " ") this.onClick(event);
    else if (event.key === "Escape") this.onPick(null);
    else if (event.key === "+" || event.key === "=") this.viewport.zoom(1.4, middleOf(node));
    else if (event.key === "-") this.viewport.zoom(1 / 1.4, middleOf(node));
    else return;
    event.preventDefault();
  }

  // In that direction, where a step aside counts double.
  nearest(node, [dx, dy]) {
    const placeOf = other => other.transform.baseVal[0].matrix;
    const costOf = other => {
      const [x, y] = [placeOf(other).e - placeOf(node).e, placeOf(other).f - placeOf(node).f];
      return x * dx + y * dy > 0 ? Math.hypot(x * dx + y * dy, 2 * (x * dy - y * dx)) : Infinity;
    };
    return [...this.nodes.values()].reduce((best, other) => costOf(other) < costOf(best) ? other : best, node);
  }

  moveStop(node) {
    this.stop.tabIndex = -1;
    this.stop = node;
    node.tabIndex = 0;
  }

  moveFocus(node) {
    this.moveStop(node);
    node.focus();
  }

  // The strongest first.
  neighboursOf(v) {
    const ends = this.lines.map(variablesOf).filter(pair => pair.includes(v));
    return [...new Set(ends.flat().reverse())].filter(u => u !== v);
  }

  textOf(node) {
    const names = this.neighboursOf(node.dataset.v).map(u => titleOf(this.nodes.get(u)));
    return `${titleOf(node)} is joined to ${names.length === 0 ? "no variable here" : names.join(", ")}.`;
  }

  describe(element) {
    this.readout.value = !element ? this.resting : element.matches(".node") ? this.textOf(element) : titleOf(element);
  }

  // Marks these variables with their edges and neighbours, and fades the rest.
  mark(variables, {reveal}) {
    const hits = new Set(variables.filter(v => this.nodes.has(v)));
    const near = new Set();
    for (const line of this.lines) {
      const ends = variablesOf(line);
      if (line.classList.toggle("near", ends.some(v => hits.has(v)))) ends.forEach(v => near.add(v));
    }
    for (const [v, node] of this.nodes) {
      node.classList.toggle("hit", hits.has(v));
      node.classList.toggle("near", near.has(v));
    }
    this.drawing.classList.toggle("searching", hits.size > 0);
    const only = hits.size === 1 ? this.nodes.get([...hits][0]) : null;
    if (only) this.moveStop(only);
    if (only && reveal) this.viewport.reveal(only);
    this.resting = only ? this.textOf(only)
      : variables.length > 0 && hits.size === 0 ? "That is not in the part that is drawn." : HINT;
    this.describe(null);
  }
}

