// The report's figures. Every bar has its count in text.

const compact = new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format;

function percent(part, whole) {
  const share = (100 * part) / (whole || 1);
  if (share > 0 && share < 0.1) return "< 0.1%";
  return share > 99.9 && share < 100 ? "> 99.9%" : `${+share.toFixed(1)}%`;
}

const statusLink = (status, n) => (n && status !== "ok" ? el("a", { href: `#show=${status}` }, status) : status);

function statusTable({ statuses, rows }) {
  const lines = Object.entries(statuses).map(([status, n]) => [statusLink(status, n), count(n), percent(n, rows)]);
  return table(["Status", "Recipes", "Share"], lines, { class: "statuses" });
}

function causeTable({ causes, other_causes: others, causes_exact: exact }) {
  if (!causes.length) return el("p", { class: "aside" }, "Every recipe was read in full.");
  const lines = causes.map((cause) => [
    count(cause.count), statusLink(cause.status, cause.count),
    [cause.message ? sentence(cause.message) : STATUS_WORDS[cause.status], el("small", {}, cause.source_uri)],
  ]);
  if (others) lines.push([count(others), "", "Other causes"]);
  return el("div", {},
    table(["Recipes", "Status", "First example"], lines, { class: "causes" }),
    !exact && el("p", { class: "aside" }, "There were too many causes to track them all, so these are lower bounds."));
}

function binNames(edges, name) {
  const between = edges.slice(1).map((edge, index) => `${name(edges[index])} to <\u00a0${name(edge)}`);
  return [`<\u00a0${name(edges[0])}`, ...between, `≥\u00a0${name(edges.at(-1))}`];
}

function ovenChart({ ovens }) {
  const { marks, counts } = ovens[scale()];
  const most = Math.max(...counts);
  if (!most) return el("p", { class: "aside" }, "No recipe gives an oven figure.");
  const edges = marks.slice(1).map((mark, index) => (marks[index] + mark) / 2);
  const names = binNames(edges, String).map((name) => `${name}\u00a0${scaleSign()}`);
  return el("table", { class: "bars ovens", "data-role": "oven" }, el("tbody", {}, counts.map((n, index) =>
    el("tr", {}, el("th", { scope: "row" }, names[index]), barCell(n, most, count(n))))));
}

function timeChart({ times, time_edges: edges }) {
  const names = [...binNames(edges, time), "no figure"];
  const roles = Object.entries(times);
  return el("table", { class: "bars times" },
    el("thead", {}, el("tr", {}, el("td"), roles.map(([role]) => el("th", { scope: "col", "data-role": role }, role)))),
    el("tbody", {}, names.map((name, index) => el("tr", {},
      el("th", { scope: "row" }, name),
      roles.map(([role, counts]) => barCell(counts[index], Math.max(...counts), compact(counts[index]), role))))));
}

function barCell(n, most, label, role) {
  return el("td", { "data-role": role, class: !n && "zero", title: count(n), "--share": n / (most || 1) },
    n > 0 && el("span", { class: "bar" }), label);
}
