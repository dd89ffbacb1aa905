// Elements, and values in words. Text only ever enters the page as a text node.

const byId = (id) => document.getElementById(id);
const DATA = JSON.parse(byId("data").textContent);
const present = (child) => child != null && child !== false;

function el(tag, attributes = {}, ...children) {
  const node = document.createElement(tag);
  for (const [name, value] of Object.entries(attributes)) {
    // The page's policy refuses style attributes, but allows properties set one by one.
    if (name.startsWith("--")) node.style.setProperty(name, value);
    else if (present(value)) node.setAttribute(name, value);
  }
  for (const child of children.flat(2).filter(present)) node.append(child);
  return node;
}

function button(attributes, onClick, ...children) {
  const node = el("button", { type: "button", ...attributes }, ...children);
  node.addEventListener("click", onClick);
  return node;
}

// A recipe's words inside a line of ours, which their direction must not reorder.
const words = (text, row) => el("bdi", { lang: row.language }, text);

// By most of its letters: an Arabic step may well begin with a Latin brand name, which would mislead dir="auto".
function direction(text) {
  const letters = text.match(/\p{L}/gu) ?? [];
  const rightToLeft = letters.filter((letter) => /[\p{sc=Arabic}\p{sc=Hebrew}]/u.test(letter));
  return rightToLeft.length * 2 > letters.length ? "rtl" : "ltr";
}

function table(headings, rows, attributes = {}) {
  return el("table", attributes,
    el("thead", {}, el("tr", {}, headings.map((heading) => el("th", { scope: "col" }, heading)))),
    el("tbody", {}, rows.map((cells) => el("tr", {}, cells.map((cell) => el("td", {}, cell))))));
}

const count = (n) => n.toLocaleString("en");
const plural = (n, noun) => `${count(n)} ${noun}${n === 1 ? "" : "s"}`;
const scale = () => document.querySelector("#scale :checked").value;
const scaleSign = () => (scale() === "celsius" ? "°C" : "°F");

function bounds(low, high, one, both) {
  if (low == null && high == null) return null;
  if (high == null) return `≥\u00a0${one(low)}`;
  if (low == null) return `≤\u00a0${one(high)}`;
  return one(low) === one(high) ? one(low) : both(low, high);
}

// Of figures that are in the chosen scale already.
function degrees(low, high = low) {
  const figure = (n) => String(Math.round(n)).replace("-", "−");
  const one = (n) => `${figure(n)}\u00a0${scaleSign()}`;
  return bounds(low, high, one, () => `${figure(low)}${Math.min(low, high) < 0 ? " to " : "–"}${one(high)}`);
}

const converted = (celsius) => (celsius == null || scale() === "celsius" ? celsius ?? null : celsius * 1.8 + 32);

// The author's own figure in the chosen scale, where there is one that agrees with the first.
function temperature(measure) {
  const { written = [], flags } = measure;
  const isFan = (figure) => figure.mode === "fan";
  const own = written.find((figure) => figure.unit === scale() && isFan(figure) === isFan(written[0]));
  return own && !flags.includes("scale_mismatch")
    ? degrees(own.value_min ?? null, own.value_max ?? null)
    : degrees(converted(measure.celsius_min), converted(measure.celsius_max));
}

function timeParts(seconds) {
  if (seconds < 60) return [[+seconds.toFixed(1), "s"]];
  const [size, unit, smallSize, smallUnit] =
    seconds >= 86400 ? [86400, "d", 3600, "h"] : seconds >= 3600 ? [3600, "h", 60, "min"] : [60, "min", 1, "s"];
  const rounded = Math.round(seconds / smallSize) * smallSize;
  return [[Math.floor(rounded / size), unit], [(rounded % size) / smallSize, smallUnit]].filter(([n]) => n);
}

const time = (seconds) => timeParts(seconds).flat().join("\u00a0");

function duration(low, high) {
  return bounds(low, high, time, () => {
    const [from, to] = [timeParts(low), timeParts(high)];
    const oneUnit = from.length === 1 && to.length === 1 && from[0][1] === to[0][1];
    return oneUnit ? `${from[0][0]}–${time(high)}` : `${time(low)} – ${time(high)}`;
  });
}

function reading(measure) {
  if (measure.kind === "temperature") return temperature(measure) ?? measure.level;
  const value = duration(measure.seconds_min, measure.seconds_max);
  return value && measure.per ? `${value} ${measure.per === "other" ? "each" : `per ${measure.per}`}` : value;
}
