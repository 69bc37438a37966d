// The page's data, and the means to show it. A string only ever becomes a text node, so a user's text stays text.

const profile = JSON.parse(document.getElementById("profile").textContent);

function filled(node, attributes, children) {
  for (const [name, value] of Object.entries(attributes)) {
    if (typeof value === "function") node.addEventListener(name, value);
    else node.setAttribute(name, value);
  }
  node.append(...children.flat(Infinity).filter((child) => child !== null));
  return node;
}

const html = (tag, attributes = {}, ...children) => filled(document.createElement(tag), attributes, children);
const svg = (tag, attributes = {}, ...children) =>
  filled(document.createElementNS("http://www.w3.org/2000/svg", tag), attributes, children);

const section = (id, title, ...children) => html("section", { id }, html("h2", {}, title), children);
const quiet = (text) => html("p", { class: "quiet" }, text);
const cell = (...children) => html("td", {}, children);
const numberCell = (text, kind = "") => html("td", { class: `number ${kind}` }, text);

/** A heading that starts with # stands over numbers. */
function table(headings, rows, kind = "") {
  const heads = headings.map((text) => html("th", { class: text[0] === "#" ? "number" : "" }, text.replace("#", "")));
  return html("table", { class: kind }, html("tr", {}, heads), rows);
}

function selector(label, texts, onChoice) {
  const options = texts.map((text) => html("option", {}, text));
  return html("select", { "aria-label": label, change: (event) => onChoice(event.target.selectedIndex) }, options);
}

const timeText = (us) => `${us.toFixed(Math.abs(us) < 0.1 && us !== 0 ? 3 : Math.abs(us) < 10 ? 2 : 1)} µs`;
const percentText = (share) => `${Math.round(100 * share)}%`;
const placeText = (place) => `${place.file}:${place.line}`;
const sumOf = (items, valueOf) => items.reduce((sum, item) => sum + valueOf(item), 0);
const greatestOf = (items, valueOf) => items.reduce((most, item) => Math.max(most, valueOf(item)), 0);

function bytesText(bytes) {
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), 4);
  return `${+(bytes / 1024 ** power).toPrecision(4)} ${["B", "KiB", "MiB", "GiB", "TiB"][power]}`;
}

function changeText({ before_us: before, after_us: after }) {
  if (before === 0 || after === 0) return before === 0 ? "new" : "gone";
  const percent = Math.round((1000 * (after - before)) / before) / 10;
  return `${percent < 0 ? "" : "+"}${(percent + 0).toFixed(1)}%`;
}

function changeKind({ before_us: before, after_us: after }) {
  return after > 1.0005 * before ? "slower" : after < 0.9995 * before ? "faster" : "";
}

function groupedBy(items, keyOf) {
  const groups = new Map();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key).push(item);
  }
  return groups;
}
