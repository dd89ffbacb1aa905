// The report: figures over every row, then the sampled recipes, the most urgent first.

const CONCERNS = {
  scale_mismatch: ["Scales disagree", "A figure and its restatement differ"],
  implausible: ["Implausible values", "Outside the usual range for the role"],
  error: ["Errors", "Could not be read"],
  partial: ["Partly read", "A time or a heat may be missing"],
  over_declared: ["Longer than declared", "Stated times exceed the declared total"],
  role_disputed: ["Disputed roles", "A measure’s role is in doubt"],
  no_directions: ["No directions", "The record has no steps"],
};
const PAGE_SIZE = 20;

const { summary } = DATA;
const urgency = (row) => [...Object.keys(CONCERNS), undefined].indexOf(row.concerns[0]);
const recipes = DATA.recipes.sort((a, b) => urgency(a) - urgency(b));
const having = (concern) => recipes.filter((row) => !concern || row.concerns.includes(concern));
const searchTexts = new Map();
const redrawers = new WeakMap();
let filter = "";
let matches = [];

// As typed on any keyboard: without accents, vowel points or wide forms, and with straight quotes and dashes.
const LOOKALIKES = [[/[‘’‚‛ʼʻ′´`]/g, "'"], [/[“”„«»″]/g, '"'], [/[‐-―−]/g, "-"], [/ı/g, "i"], [/ł/g, "l"], [/đ/g, "d"], [/ø/g, "o"], [/ß/g, "ss"]];
const plain = (text) => LOOKALIKES.reduce((result, [odd, usual]) => result.replace(odd, usual), text.toLowerCase())
  .normalize("NFKD").replace(/[\u0300-\u036f\u0640\u064b-\u065f]/g, "").normalize("NFC").replace(/\s+/g, " ");

function searchText(row) {
  if (!searchTexts.has(row)) {
    const labels = row.measures.flatMap((measure) => [measure.role, ...measure.flags]);
    const fields = [row.title, row.id, row.source_uri, row.url, row.status, row.error, ...row.steps, ...labels];
    searchTexts.set(row, { title: plain(row.title ?? ""), all: plain(fields.join("\n")) });
  }
  return searchTexts.get(row);
}

// The whole title, then the phrase in a title, then by how many of the words a title has.
function relevance(row, terms) {
  const { title } = searchText(row);
  const phrase = terms.join(" ");
  return (title === phrase) + title.includes(phrase) + terms.filter((term) => title.includes(term)).length / terms.length;
}

// Why a recipe is in the list that is shown.
function gist(row) {
  const lines = faultLines(row);
  const status = row.status !== "ok" && (row.error ? sentence(row.error) : STATUS_WORDS[row.status]);
  return lines.find((line) => line.dataset.concern === filter) || status || lines[0] || plural(row.measures.length, "measure");
}

function entry(row) {
  const body = el("div");
  const details = el("details", { class: "entry" },
    el("summary", {},
      el("strong", {}, words(row.title || row.id || "Untitled", row)),
      row.concerns.map((concern) => el("span", { class: "badge" }, CONCERNS[concern][0])),
      el("span", { class: "gist" }, gist(row))),
    body);
  const origin = [row.source_uri, row.record != null && `record ${row.record}`, row.url, row.extractor];
  redrawers.set(details, () => {
    if (details.open) redraw(body, renderRecipe(row), el("p", { class: "aside" }, origin.filter(Boolean).join(" · ")));
  });
  details.addEventListener("toggle", redrawers.get(details));
  return details;
}

function showMore() {
  const list = byId("recipes");
  const added = matches.slice(list.children.length, list.children.length + PAGE_SIZE).map(entry);
  list.append(...added);
  byId("more").hidden = list.children.length >= matches.length;
  return added[0];
}

// The address holds the filter and the search, and the list is only ever drawn from it. So Back keeps them in step.
function search() {
  const wanted = new URLSearchParams(location.hash.slice(1));
  const query = wanted.get("q") ?? "";
  filter = Object.hasOwn(CONCERNS, wanted.get("show")) ? wanted.get("show") : "";
  if (byId("search").value !== query) byId("search").value = query;

  const terms = plain(query).split(" ").filter(Boolean);
  matches = having(filter).filter((row) => terms.every((term) => searchText(row).all.includes(term)));
  if (terms.length) matches.sort((a, b) => relevance(b, terms) - relevance(a, terms));
  const among = recipes.length < summary.rows ? " in the sample" : "";
  byId("matches").textContent = `${plural(matches.length, "recipe")}${among}`;
  for (const chip of byId("filters").children) chip.setAttribute("aria-pressed", chip.value === filter);
  byId("recipes").replaceChildren();
  showMore()?.setAttribute("open", "");
}

function go(show, q, { replace = false } = {}) {
  const address = `#${new URLSearchParams(Object.entries({ show, q }).filter(([, value]) => value))}`;
  if (address !== (location.hash || "#")) history[replace ? "replaceState" : "pushState"](null, "", address);
  search();
}

function browse(concern) {
  go(concern, "");
  byId("browse").focus({ preventScroll: true });
  byId("browse").scrollIntoView();
}

const filterButton = (concern, name) => button({ value: concern }, () => go(concern, byId("search").value), name);

function concernTile([concern, [name, meaning]]) {
  const n = summary.concerns[concern];
  return button({ disabled: n === 0 && "" }, () => browse(concern),
    el("b", {}, count(n)), el("strong", {}, name), el("small", {}, meaning));
}

function samplingNote() {
  const shortened = recipes.filter((row) => row.shortened).length;
  const cut = shortened ? ` Shortened to fit: ${plural(shortened, "very long recipe")}.` : "";
  if (recipes.length === summary.rows) return `Nothing was sampled: every recipe is listed, the most urgent first.${cut}`;
  const shares = Object.entries(CONCERNS).filter(([concern]) => summary.concerns[concern]).map(([concern, [name]]) =>
    `${name}: ${count(having(concern).length)} of ${count(summary.concerns[concern])}. `);
  return `The figures above cover every recipe. This list and its search cover a sample: ${count(recipes.length)} of `
    + `${count(summary.rows)}, drawn at random from each kind of concern and from the whole. ${shares.join("")}${cut}`;
}

byId("lead").append(`${plural(summary.rows, "recipe")} and ${plural(summary.measures, "measure")} in `, summary.source);
byId("concerns").append(...Object.entries(CONCERNS).map(concernTile));
byId("statuses").append(statusTable(summary));
byId("causes").append(causeTable(summary));
byId("ovens").append(ovenChart(summary));
byId("times").append(timeChart(summary));
byId("sampling").append(samplingNote());
byId("filters").append(filterButton("", "All"), ...Object.entries(CONCERNS)
  .filter(([concern]) => summary.concerns[concern]).map(([concern, [name]]) => filterButton(concern, name)));

// A search is one entry of the history, however many keys it took.
byId("search").addEventListener("input", () => go(filter, byId("search").value, { replace: /[#&]q=/.test(location.hash) }));
addEventListener("popstate", search);
for (const link of document.querySelectorAll(".outcome a")) {
  link.addEventListener("click", (event) => {
    event.preventDefault();
    browse(link.textContent);
  });
}
byId("more").addEventListener("click", () => showMore()?.querySelector("summary").focus());
byId("scale").addEventListener("change", () => {
  byId("ovens").replaceChildren(ovenChart(summary));
  for (const details of byId("recipes").children) redrawers.get(details)();
});
search();
