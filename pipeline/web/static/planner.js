// Given the time at which to eat, when each step starts.

const DAYS_AHEAD = 14;
const NIGHT_SECONDS = 8 * 3600;
const meal = recall("meal") ?? { time: "", day: null }; // the day is a local midnight; null is the first that is in time

const midnight = (date, days = 0) => new Date(date.getFullYear(), date.getMonth(), date.getDate() + days);
const hourOf = (date) => date.toLocaleTimeString([], { hour: "numeric", minute: "2-digit" });

function dayName(date) {
  const days = Math.round((midnight(date) - midnight(new Date())) / 86_400_000);
  return { "-1": "Yesterday", 0: "Today", 1: "Tomorrow" }[days]
    ?? date.toLocaleDateString("en", { weekday: "short", day: "numeric", month: "short" });
}

const stamp = (date) => (dayName(date) === "Today" ? hourOf(date) : `${dayName(date)} ${hourOf(date)}`);

// As in a sentence.
function moment(date) {
  const day = dayName(date);
  return hourOf(date) + ({ Today: "", Tomorrow: " tomorrow", Yesterday: " yesterday" }[day] ?? ` on ${day}`);
}

// An hour that has passed today means tomorrow's.
function mealDate() {
  const on = (day) => new Date(new Date(day).setHours(...meal.time.split(":").map(Number)));
  if (meal.day >= midnight(new Date())) return on(meal.day);
  return on(midnight(new Date())) > Date.now() ? on(midnight(new Date())) : on(midnight(new Date(), 1));
}

function caveat(row) {
  const { timeline } = row.plan;
  const unknown = timeline.filter((slot) => slot.open && !slot.night && !slot.seconds).length;
  const byAmount = timeline.some((slot) => (row.measures[slot.measure].per ?? "side") !== "side");
  return [
    `Only stated times count, so allow extra for the other work${row.oven_celsius == null ? "" : " and for heating the oven"}.`,
    unknown > 0 && `${plural(unknown, "time")} without a figure ${unknown > 1 ? "are" : "is"} left out.`,
    byAmount && "A time by weight or by batch counts once.",
    row.overnight && !timeline.some((slot) => slot.seconds >= NIGHT_SECONDS) && "This recipe also speaks of a night, which is not counted.",
  ].filter(Boolean).join(" ");
}

function showStarts(row, article) {
  const planner = article.querySelector(".planner");
  if (!planner) return;
  const end = meal.time && mealDate();
  const begin = end - row.plan.seconds * 1000;
  for (const node of article.querySelectorAll("[data-at]")) {
    const date = end && new Date(begin + node.dataset.at * 1000);
    node.textContent = date ? stamp(date) : "";
  }
  const [hour, day] = planner.querySelectorAll("input, select");
  if (hour.value !== meal.time) hour.value = meal.time;
  day.value = +midnight(end || new Date(Math.max(meal.day, Date.now())));

  const late = end && begin < Date.now() - 60_000;
  const earliest = moment(new Date(Date.now() + row.plan.seconds * 1000));
  const advice = planner.querySelector(".advice");
  advice.classList.toggle("late", Boolean(late));
  if (!end) advice.textContent = "to see when each step starts";
  else if (late) advice.textContent = `That needs a start at ${moment(new Date(begin))}. Start now to eat at ${earliest}.`;
  else advice.textContent = `Start at ${moment(new Date(begin))}`;
  planner.querySelector(".aside").textContent = end ? caveat(row) : "";
}

function renderPlanner(row, onChange) {
  if (!row.plan?.seconds) return null;
  const days = Array.from({ length: DAYS_AHEAD }, (_, ahead) => midnight(new Date(), ahead));
  const hour = el("input", { type: "time" });
  const day = el("select", { "aria-label": "Day to eat" }, days.map((date) => el("option", { value: +date }, dayName(date))));
  const keep = (change) => {
    remember("meal", Object.assign(meal, change));
    onChange();
  };
  hour.addEventListener("input", () => keep({ time: hour.value }));
  day.addEventListener("change", () => keep({ day: +day.value }));
  return el("div", { class: "planner" },
    el("div", {}, el("label", {}, "Eat at", hour), day),
    el("span", { class: "advice", "aria-live": "polite" }), el("p", { class: "aside" }));
}
