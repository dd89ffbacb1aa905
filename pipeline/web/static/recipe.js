// One row, drawn whole. Both pages use this; the one to cook from adds a planner and each timer's controls.

function renderTotals(row) {
  const tile = (role, name, value, note) => el("div", { "data-role": role, class: !role && "whole" },
    el("dt", {}, name), el("dd", {}, value ?? "no figure", note && el("small", {}, note)));
  const has = (role) => row.measures.some((measure) => measure.role === role);
  const elapsed = duration(row.elapsed_seconds_min, row.elapsed_seconds_max);
  const slots = slotsOf(row);
  const openNight = slots.some((slot) => slot.night);
  const whole = openNight ? (elapsed ? `${elapsed} and a night` : "overnight") : elapsed;
  const notes = [
    row.overnight && !openNight && "Spans a night",
    slots.some((slot) => row.measures[slot.measure].flags.includes("meanwhile")) && "Some times overlap",
    row.declared_total_seconds > 0 && `The recipe says ${time(row.declared_total_seconds)}`,
  ];
  return el("dl", { class: "totals" },
    whole && tile(null, "Start to finish", whole, notes.filter(Boolean).join(" · ")),
    row.oven_celsius != null && tile("oven", "Oven", ovenSetting(row, row.oven_celsius)),
    TIMER_ROLES.filter(has).map((role) =>
      tile(role, ROLES[role], duration(row[`${role}_seconds_min`], row[`${role}_seconds_max`]))));
}

function fold(summary, content) {
  return el("details", { class: "fold" },
    el("summary", {}, summary),
    el("div", { class: "scroll", tabindex: 0, role: "group", "aria-label": summary }, content));
}

function renderMeasures(row) {
  const rows = row.measures.map((m) =>
    [String(stepNumber(row, m.step)), words(m.text, row), m.role, reading(m) ?? "no figure", m.flags.join(", "), m.found_by]);
  const headings = ["Step", "Text", "Role", "Value", "Flags", "Found by"];
  return fold(`Table of ${plural(rows.length, "measure")}`, table(headings, rows));
}

function renderRecipe(row, { planner, controls } = {}) {
  const found = row.measures.length > 0;
  const read = reader(row);
  return el("div", { class: "recipe" },
    renderFaults(row),
    found && renderTotals(row),
    planner,
    row.shortened && el("p", { class: "aside" }, "Shortened to fit the report. The totals cover the whole recipe."),
    row.steps.length > 0 && renderSteps(row, read, controls),
    !found && row.status === "ok" && el("p", { class: "aside" }, "No temperature or time was found in these steps."),
    found && renderLegend(row),
    renderStages(row, read),
    renderTimeline(row, read),
    found && renderMeasures(row));
}

// Replaces a node's content, and leaves open what the reader had opened.
function redraw(node, ...children) {
  const open = [...node.querySelectorAll(".fold")].map((details) => details.open);
  node.replaceChildren(...children);
  node.querySelectorAll(".fold").forEach((details, index) => { details.open = open[index] ?? false; });
}
