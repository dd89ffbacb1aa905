// A recipe's steps, with their measures marked and a card for each timer.

const ROLES = {
  oven: "Oven", stovetop: "Stovetop", grill: "Grill", appliance: "Appliance", liquid: "Heat of a liquid",
  food: "Inside the food", ambient: "Room or fridge",
  cook: "Cooking", prep: "Working", wait: "Waiting", storage: "Keeps for", timing: "Interval",
};
const TIMER_ROLES = ["prep", "cook", "wait"];
const TIMER_NOTES = { meanwhile: "meanwhile", alternative: "alternative", preheat: "preheating" };
const UNBROKEN_CHARS = 14; // with its label, or in wide characters, this fills a line of a small phone

const stepNumber = (row, step) => row.step_numbers?.[step] ?? step + 1;
const isTimer = (measure) => TIMER_ROLES.includes(measure.role) && !measure.flags.includes("restated");

// Gives the words between two offsets of a step, in the chosen scale if the row has a plan.
function reader(row) {
  const points = row.steps.map((text) => Array.from(text)); // offsets count code points, and a string's indexes do not
  for (const { step, char_start: start, char_end: end, text } of row.plan?.[scale()].rewrites ?? []) {
    points[step].fill("", start, end)[start] = text; // in the place of what it replaces, so that no offset moves
  }
  return (step, { char_start: start, char_end: end }) => points[step].slice(start, end).join("");
}

// The figure that a partial row's error quotes as unread, if it stands in this step.
function unreadSpans(row, step, measures) {
  const unread = unreadIn(row.error ?? "");
  if (unread?.step !== stepNumber(row, step)) return [];
  const text = row.steps[step];
  for (let at = text.indexOf(unread.text); at >= 0; at = text.indexOf(unread.text, at + unread.text.length)) {
    const start = Array.from(text.slice(0, at)).length;
    const end = start + Array.from(unread.text).length;
    const wasRead = measures.some((measure) => measure.char_start < end && start < measure.char_end);
    if (!wasRead) return [{ char_start: start, char_end: end, unread: true }];
  }
  return [];
}

function highlight(span, text) {
  if (span.unread) return el("mark", { class: "doubtful", "data-label": "not read", title: "Not read" }, text);
  const figure = span.kind === "temperature" && temperature(span);
  // The label is drawn from an attribute, so that copying a step gives the recipe's own words.
  return el("mark", {
    "data-role": span.role,
    "data-label": figure ? `${span.role} ${figure}` : span.role,
    "data-unbroken": text.length <= UNBROKEN_CHARS && "",
    title: text === span.text ? ROLES[span.role] : `${ROLES[span.role]}. Written as ${span.text}`,
    class: faultsOf(span).length > 0 && "doubtful",
  }, text);
}

// The length of a step's own "3. ", which a cook need not read beside the same number of ours.
function ownNumber(row, step, spans) {
  const length = (row.plan && new RegExp(`^(?:Step )?${step + 1}[.):] +`).exec(row.steps[step])?.[0].length) || 0;
  return spans.some((span) => span.char_start < length) ? 0 : length;
}

function stepText(row, step, spans, read) {
  const parts = [];
  let at = ownNumber(row, step, spans);
  for (const span of spans.toSorted((a, b) => a.char_start - b.char_start)) {
    if (span.char_start < at) continue;
    parts.push(read(step, { char_start: at, char_end: span.char_start }), highlight(span, read(step, span)));
    at = span.char_end;
  }
  return [...parts, read(step, { char_start: at })];
}

// A timer in words. The rules alone give no action, food, heat or sign.
function describe(row, measure, read) {
  const quote = (span) => span && (row.shortened ? span.text : read(measure.step, span));
  const heat = row.measures[measure.heat];
  const action = (quote(measure.action) ?? ROLES[measure.role]).replace(/^\p{Ll}/u, (letter) => letter.toUpperCase());
  const food = quote(measure.food);
  return {
    action,
    food,
    name: food ? `${action} · ${food}` : action,
    until: quote(measure.until),
    heat: heat ? read(heat.step, heat) : measure.heat_text,
    heatRole: heat?.role,
    length: reading(measure) ?? measure.text,
  };
}

function timerCard(row, index, read, controls) {
  const measure = row.measures[index];
  const about = describe(row, measure, read);
  const notes = Object.keys(TIMER_NOTES).filter((flag) => measure.flags.includes(flag));
  return el("div", { class: "timer", "data-role": measure.role, role: "group", "aria-label": `${about.name}, ${about.length}` },
    el("div", { class: "about" },
      el("div", { class: "name" },
        el("strong", { class: "action" }, words(about.action, row)),
        about.food && el("span", { class: "food" }, words(about.food, row)),
        notes.map((flag) => el("small", { class: "tag" }, TIMER_NOTES[flag]))),
      el("div", { class: "facts" },
        el("bdi", { class: "length" }, about.length),
        about.heat && el("span", { class: "heat", "data-role": about.heatRole }, words(about.heat, row)),
        about.until && el("span", { class: "until" }, words(about.until, row)))),
    controls?.(row, index, about.name));
}

function renderSteps(row, read, controls) {
  const byStep = row.steps.map(() => []);
  row.measures.forEach((measure, index) => byStep[measure.step]?.push(index));
  const starts = row.plan?.step_starts;
  return el("ol", { class: "steps", dir: direction(row.steps.join(" ")) }, row.steps.map((text, step) => {
    const measures = byStep[step].map((index) => row.measures[index]);
    return el("li", { "data-number": stepNumber(row, step) },
      starts && el("time", { "data-at": starts[step], dir: "ltr" }),
      el("p", { lang: row.language ?? "", dir: /\p{L}/u.test(text) && direction(text) },
        stepText(row, step, [...measures, ...unreadSpans(row, step, measures)], read)),
      byStep[step].filter((index) => isTimer(row.measures[index])).map((index) => timerCard(row, index, read, controls)));
  }));
}

function renderLegend(row) {
  const used = new Set(row.measures.map((measure) => measure.role));
  return el("ul", { class: "legend", "aria-label": "What the colours mean" },
    Object.keys(ROLES).filter((role) => used.has(role)).map((role) => el("li", { "data-role": role }, ROLES[role])));
}
