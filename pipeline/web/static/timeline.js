// The oven's stages, and the times of a recipe on one axis.

const TIMELINE_ROWS = 40;

const slotsOf = (row) => row.plan?.timeline ?? row.timeline ?? [];

// The oven measure that a Celsius value came from, for the author's own figure in the other scale.
const ovenMeasure = (row, celsius) => row.measures.find((measure) => measure.role === "oven"
  && measure.celsius_min === celsius && measure.written?.[0]?.mode !== "fan");

function ovenSetting(row, celsius) {
  if (celsius == null) return null;
  const rewritten = row.plan?.[scale()].ovens.find((oven) => oven.celsius === celsius);
  if (rewritten) return degrees(rewritten.degrees);
  const measure = ovenMeasure(row, celsius);
  return measure ? temperature(measure) : degrees(converted(celsius));
}

function renderStages(row, read) {
  if (!row.oven_stages?.length) return null;
  return el("section", {},
    el("h3", {}, "Oven"),
    el("ol", { class: "stages", "data-role": "oven" }, row.oven_stages.slice(0, TIMELINE_ROWS).map((stage) => {
      const timer = row.measures.find((measure) => measure.step === stage.step && measure.role === "cook"
        && measure.until?.text == stage.until);
      const about = timer ? describe(row, timer, read) : stage;
      const [plain, fan] = [ovenSetting(row, stage.celsius), ovenSetting(row, stage.fan_celsius)];
      const level = about.heatRole === "oven" && words(about.heat, row);
      return el("li", {},
        el("small", {}, `Step ${stage.step + 1}`),
        el("strong", {}, plain ?? (fan ? `${fan} fan` : level || "No setting given"), plain && fan && el("small", {}, ` or ${fan} fan`)),
        el("span", {}, duration(stage.seconds_min, stage.seconds_max) ?? "no time given"),
        about.until && el("small", {}, words(about.until, row)));
    })));
}

function renderTimeline(row, read) {
  const slots = slotsOf(row);
  if (!slots.length) return null;
  const whole = slots.reduce((end, slot) => Math.max(end, slot.start + slot.seconds), 0) || 1;
  const lines = slots.slice(0, TIMELINE_ROWS).map((slot) => {
    const measure = row.measures[slot.measure];
    const about = describe(row, measure, read);
    const bar = el("span", {
      class: slot.open ? "bar open" : "bar",
      "--start": slot.start / whole, "--length": slot.seconds / whole, "--sure": slot.least / (slot.seconds || 1),
    });
    return el("li", { "data-role": measure.role },
      el("span", { class: "what" },
        row.plan && el("time", { "data-at": slot.start }),
        el("small", {}, `Step ${stepNumber(row, measure.step)}`), " ", words(about.name, row)),
      el("span", { class: "track", "aria-hidden": "true" }, bar),
      el("bdi", { class: "length" }, about.length));
  });
  const notes = [
    slots.some((slot) => slot.least < slot.seconds) && "Pale is the rest of a range.",
    slots.some((slot) => slot.open) && "A dashed end may run longer.",
    slots.some((slot) => slot.night) && `A night is drawn as ${time(slots.find((slot) => slot.night).seconds)}.`,
    slots.length > TIMELINE_ROWS && `The first ${TIMELINE_ROWS} of ${count(slots.length)} times are drawn.`,
  ];
  return el("section", {},
    el("h3", {}, "Timeline"),
    el("ol", { class: "timeline" }, lines),
    el("p", { class: "aside" }, notes.filter(Boolean).join(" ")));
}
