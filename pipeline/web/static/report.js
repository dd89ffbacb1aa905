// The report: figures over every row, then the sampled recipes, the most urgent first.

const CONCERNS = {
  scale_mismatch: ["Scales disagree", "The figure and its restatement differ"],
  implausible: ["Implausible values", "Outside the usual range for the role"],
  error: ["Errors", "Unreadable, or only partly read"],
  role_disputed: ["Disputed roles", "The rules and the model differ"],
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

const plain = (text) => text.normalize("NFD").replace(/\p{M}/gu, "").toLowerCase();

function searchText(row) {
  if (!searchTexts.has(row)) {
    const labels = row.measures.flatMap((measure) => [measure.role, ...measure.flags]);
    const fields = [row.title, row.id, row.source_uri, row.url, row.status, row.error, ...row.steps, ...labels];
    searchTexts.set(row, plain(fields.join("\n")));
  }
  return searchTexts.get(row);
}

function entry(row) {
  const body = el("div");
  const details = el("details", { class: "entry" },
    el("summary", {},
      el("strong", { dir: "auto" }, row.title || row.id || "Untitled"),
      row.concerns.map((concern) => el("span", { class: "badge" }, CONCERNS[concern][0])),
      el("span", { class: "gist" },
        row.error ?? warningLines(row.measures)[0] ?? plural(row.measures.length, "measure"))),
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

function search() {
  const words = plain(byId("search").value).split(/\s+/).filter(Boolean);
  matches = having(filter).filter((row) => words.every((word) => searchText(row).includes(word)));
  const among = recipes.length < summary.rows ? " in the sample" : "";
  byId("matches").textContent = `${plural(matches.length, "recipe")}${among}`;
  for (const button of byId("filters").children) button.setAttribute("aria-pressed", button.value === filter);
  byId("recipes").replaceChildren();
  showMore()?.setAttribute("open", "");
}

function filterButton(concern, ...children) {
  const button = el("button", { type: "button", value: concern }, children);
  button.addEventListener("click", () => {
    filter = concern;
    search();
  });
  return button;
}

function concernTile([concern, [name, meaning]]) {
  const n = summary.concerns[concern];
  const tile = filterButton(concern, el("b", {}, count(n)), el("strong", {}, name), el("small", {}, meaning));
  tile.disabled = n === 0;
  tile.addEventListener("click", () => {
    byId("search").value = "";
    search();
    byId("browse").focus({ preventScroll: true });
    byId("browse").scrollIntoView();
  });
  return tile;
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

byId("search").addEventListener("input", search);
byId("more").addEventListener("click", () => showMore()?.querySelector("summary").focus());
byId("scale").addEventListener("change", () => {
  byId("ovens").replaceChildren(ovenChart(summary));
  for (const details of byId("recipes").children) redrawers.get(details)();
});
search();
