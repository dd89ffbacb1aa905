// What is wrong with a recipe, said of the very figure.

const STATUS_WORDS = {
  no_directions: "This recipe has no directions.",
  partial: "This recipe was only partly read, so its times may be longer than shown.",
  error: "This recipe could not be read.",
};
const UNIT_SIGNS = { celsius: "°C", fahrenheit: "°F" };

const FAULTS = {
  scale_mismatch(measure) {
    const [first] = measure.written ?? [];
    const celsius = measure.celsius_min ?? measure.celsius_max;
    if (!UNIT_SIGNS[first?.unit]) return "gives figures that disagree";
    const other = first.unit === "celsius" ? `${Math.round(celsius * 1.8 + 32)} °F` : `${Math.round(celsius)} °C`;
    return `gives figures that disagree: ${first.value_min ?? first.value_max} ${UNIT_SIGNS[first.unit]} is ${other}`;
  },
  implausible(measure) {
    const [least, most] = DATA.summary.plausible[measure.role] ?? [];
    const low = measure.celsius_min ?? measure.seconds_min;
    if (low > (measure.celsius_max ?? measure.seconds_max ?? Infinity)) return "is a range that runs backwards";
    const usual = measure.kind === "temperature" ? degrees(converted(least), converted(most)) : duration(least, most);
    return `was read as ${reading(measure)}, and the usual range for ${measure.role} is ${usual}`;
  },
  over_declared: () => "is the longest of the stated times",
  role_disputed: (measure) => `may not have the role that it was given (${measure.role})`,
};

const faultsOf = (measure) => Object.keys(FAULTS).filter((flag) => measure.flags.includes(flag));

function overDeclared(row) {
  return `The steps take at least ${time(row.elapsed_seconds_min)}, but the recipe declares `
    + `${time(row.declared_total_seconds)} in all. `;
}

// The most urgent first, each with the concern that it stands for.
function faultLines(row) {
  return Object.entries(FAULTS).flatMap(([flag, explain]) => row.measures
    .filter((measure) => measure.flags.includes(flag))
    .map((measure) => el("span", { class: "warning", "data-concern": flag },
      flag === "over_declared" && overDeclared(row),
      `Step ${stepNumber(row, measure.step)}: “`, words(measure.text, row), `” ${explain(measure)}.`)));
}

function renderFaults(row) {
  const lines = faultLines(row);
  if (row.status === "ok" && !lines.length) return null;
  return el("div", { class: "notice" },
    row.status !== "ok" && el("p", {}, el("strong", {}, STATUS_WORDS[row.status]), " ", row.error && sentence(row.error)),
    lines);
}

// An error quotes a recipe's words as Python does, with escapes for what cannot be seen.
function unreadIn(message) {
  const found = /(?<=could not read )(['"])(.+?)\1(?= in step (\d+))/s.exec(message);
  if (!found) return null;
  const text = found[2].replace(/\\(x[\da-f]{2}|u[\da-f]{4}|U000[\da-f]{5}|.)/g, (_, code) =>
    (code.length > 1 ? String.fromCodePoint(parseInt(code.slice(1), 16)) : { n: "\n", r: "\r", t: "\t" }[code] ?? code));
  return { text, step: +found[3], from: found.index, to: found.index + found[0].length };
}

// The quoted words are set apart, so that right-to-left ones leave the rest in order.
function sentence(message) {
  const text = message.replace(/^[a-z]+ /, (word) => word[0].toUpperCase() + word.slice(1));
  const unread = unreadIn(message);
  return unread ? [text.slice(0, unread.from), "“", el("bdi", {}, unread.text), "”", text.slice(unread.to)] : text;
}
