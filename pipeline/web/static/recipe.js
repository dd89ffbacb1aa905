// One row as totals, highlighted steps and a timeline. Both pages draw recipes with this.

const ACTIVITIES = { prep: "Working", cook: "Cooking", wait: "Waiting" };
const WARNINGS = {
  scale_mismatch: "gives figures that disagree with each other",
  implausible: "is outside the usual range for its role",
  role_disputed: "got one role from the rules and another from the model",
};
const STATUS_WORDS = {
  no_directions: "This recipe has no directions.",
  partial: "Some measures may be missing.",
  error: "This recipe could not be read.",
};
const TIMELINE_ROWS = 40;
const UNBROKEN_CHARS = 26; // what one line of a small phone holds

const warningsOf = (measure) => Object.keys(WARNINGS).filter((flag) => measure.flags.includes(flag));
const stepNumber = (row, step) => row.step_numbers?.[step] ?? step + 1;

function highlight(measure, text) {
  const figure = measure.kind === "temperature" && temperature(measure.celsius_min, measure.celsius_max);
  const label = figure ? `${measure.role} ${figure}` : measure.role;
  // The label is drawn from an attribute, so that copying a step gives the recipe's own words.
  return el("mark", {
    "data-role": measure.role,
    "data-label": label,
    "data-unbroken": text.length + label.length <= UNBROKEN_CHARS && "",
    class: warningsOf(measure).length > 0 && "doubtful",
  }, text);
}

function stepText(text, measures) {
  const points = Array.from(text); // offsets count code points, and a string's indexes do not
  const parts = [];
  let at = 0;
  for (const measure of measures.filter((m) => m.char_end <= points.length)) {
    if (measure.char_start < at) continue;
    parts.push(points.slice(at, measure.char_start).join(""));
    parts.push(highlight(measure, points.slice(measure.char_start, measure.char_end).join("")));
    at = measure.char_end;
  }
  return [...parts, points.slice(at).join("")];
}

function warningLines(measures) {
  return measures.flatMap((measure) => warningsOf(measure).map((flag) =>
    el("span", { class: "warning" }, el("q", {}, measure.text), ` ${WARNINGS[flag]}.`)));
}

function renderSteps(row) {
  const byStep = row.steps.map(() => []);
  for (const measure of row.measures) byStep[measure.step]?.push(measure);
  return el("ol", { class: "steps" }, row.steps.map((text, step) =>
    el("li", { "data-number": stepNumber(row, step) },
      el("p", { lang: row.language, dir: "auto" }, stepText(text, byStep[step])),
      warningLines(byStep[step]))));
}

function renderTotals(row) {
  const tile = (role, name, value) => {
    const stated = row.measures.some((measure) => measure.role === role);
    return el("div", { "data-role": role, class: !value && "empty" },
      el("dt", {}, name), el("dd", {}, value ?? (stated ? "no figure" : "not stated")));
  };
  return el("dl", { class: "totals" },
    tile("oven", "Oven", temperature(row.oven_celsius, row.oven_celsius)),
    Object.entries(ACTIVITIES).map(([role, name]) =>
      tile(role, name, duration(row[`${role}_seconds_min`], row[`${role}_seconds_max`]))));
}

function renderTimeline(row) {
  const spans = row.measures
    .filter((measure) => Object.hasOwn(ACTIVITIES, measure.role) && !measure.flags.includes("alternative"))
    .map((measure) => {
      const times = measure.per === "side" ? 2 : 1;
      const least = (measure.seconds_min ?? 0) * times;
      const open = measure.seconds_max == null || ["pound", "kilogram", "other"].includes(measure.per);
      return { measure, least, most: open ? null : measure.seconds_max * times };
    });
  if (!spans.length) return null;

  // A time with no known end gets a dashed tail of a fixed share, so that no length is made up for it.
  const tail = spans.reduce((sum, span) => sum + (span.most ?? span.least), 0) / 6 || 1;
  const length = (span) => span.most ?? span.least + tail;
  const whole = spans.reduce((sum, span) => sum + length(span), 0) || 1;
  let at = 0;
  const lines = spans.slice(0, TIMELINE_ROWS).map((span) => {
    const { measure } = span;
    const bar = el("span", {
      class: span.most == null ? "bar open" : "bar",
      "--start": at / whole, "--length": length(span) / whole, "--sure": span.least / (length(span) || 1),
    });
    at += length(span);
    return el("li", { "data-role": measure.role },
      el("span", {}, el("small", {}, `Step ${stepNumber(row, measure.step)}`), " ", ACTIVITIES[measure.role]),
      el("span", { class: "track", "aria-hidden": "true" }, bar),
      el("span", { class: "length" }, reading(measure) ?? measure.text));
  });
  return el("section", {},
    el("h3", {}, "Timeline"),
    el("ol", { class: "timeline" }, lines),
    el("p", { class: "aside" },
      "In reading order, end to end. Pale is the rest of a range; dashed has no stated end.",
      spans.length > TIMELINE_ROWS && ` The first ${TIMELINE_ROWS} of ${count(spans.length)} times are drawn.`));
}

function fold(name, summary, content) {
  return el("details", { class: "fold", "data-fold": name },
    el("summary", {}, summary),
    el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": summary }, content));
}

function renderMeasures(row) {
  const rows = row.measures.map((m) =>
    [String(stepNumber(row, m.step)), m.text, m.role, reading(m) ?? "no figure", m.flags.join(", "), m.found_by]);
  const headings = ["Step", "Text", "Role", "Value", "Flags", "Found by"];
  return fold("measures", `Table of ${plural(rows.length, "measure")}`, table(headings, rows));
}

function renderRecipe(row) {
  const found = row.measures.length > 0;
  return el("div", { class: "recipe" },
    row.status !== "ok" && el("p", { class: "notice" }, el("strong", {}, STATUS_WORDS[row.status]), " ", row.error),
    found && renderTotals(row),
    row.shortened && el("p", { class: "aside" }, "Shortened to fit the report. The totals cover the whole recipe."),
    row.steps.length > 0 && renderSteps(row),
    !found && row.status === "ok" && el("p", { class: "aside" }, "No temperature or time was found in these steps."),
    !row.shortened && renderTimeline(row),
    found && renderMeasures(row));
}

// Replaces a node's content, and leaves open what the reader had opened.
function redraw(node, ...children) {
  const open = [...node.querySelectorAll("[data-fold]")].map((details) => details.open);
  node.replaceChildren(...children);
  node.querySelectorAll("[data-fold]").forEach((details, index) => { details.open = open[index] ?? false; });
}
