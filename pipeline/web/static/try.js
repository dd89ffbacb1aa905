// The page at /: sends what was pasted, or an example, and draws the reply to cook from.

const box = byId("text");
let rows = [];
let pending = null;
let example = null; // the index of the one that is shown; it never enters the box, which holds the cook's own text

function showAllStarts() {
  rows.forEach((row, index) => showStarts(row, byId("result").children[index]));
}

function draw() {
  redraw(byId("result"), ...rows.map((row) => el("article", { class: "card" },
    el("h2", { lang: row.title && row.language, dir: direction(row.title ?? "") }, row.title || "Your recipe"),
    renderRecipe(row, { planner: renderPlanner(row, showAllStarts), controls: timerControls }),
    fold("The row as JSON", el("pre", {}, JSON.stringify({ ...row, plan: undefined }, null, 2))))));
  showAllStarts();
}

function show({ rows: found = [], problem = "", detail = "", retry = false, needsToken = false }) {
  rows = found;
  draw();
  byId("result").removeAttribute("aria-busy");
  byId("problem").hidden = !problem;
  byId("message").textContent = problem;
  byId("detail").textContent = detail;
  byId("retry").hidden = !retry;
  const timers = rows.flatMap((row) => row.measures).filter(isTimer).length;
  byId("status").textContent = problem ? "" : `${plural(timers, "timer")} found`;
  if (needsToken) {
    byId("auth").hidden = false;
    byId("token").focus();
  }
}

async function extract() {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  remember("example", example);
  [...byId("examples").children].forEach((chip, index) => chip.setAttribute("aria-pressed", index === example));
  const token = byId("token").value.trim();
  if (example === null && !box.value.trim()) return show({ problem: "Paste a recipe, or pick an example." });
  if (/[^ -~]/.test(token)) return show({ needsToken: true, problem: "A token holds only ASCII characters. Copy it again." });

  const content = example === null
    ? { type: "text/plain; charset=utf-8", body: box.value }
    : { type: "application/json", body: JSON.stringify(DATA[example]) };
  byId("result").setAttribute("aria-busy", "true");
  byId("status").textContent = "Reading…";
  const outcome = await requestRows(content, token, signal, () => {
    byId("status").textContent = "Still reading. The server is slow…";
  });
  if (!signal.aborted) show(outcome);
}

async function submit(chosen) {
  example = chosen;
  await extract();
  if (!byId("problem").hidden) byId("problem").scrollIntoView({ block: "nearest" });
  if (!rows.length) return;
  byId("result").focus({ preventScroll: true });
  // On a phone the result lies below the form, out of sight.
  const { top } = byId("result").getBoundingClientRect();
  if (top > innerHeight / 2 || top < 0) byId("result").scrollIntoView();
}

// With an empty box, a token that was just entered is meant for the example.
const submitBox = () => submit(box.value.trim() || byId("auth").hidden ? null : example);

byId("examples").append(...DATA.map(({ title, language }, index) => button({ lang: language }, () => submit(index), title)));
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  submitBox();
});
byId("retry").addEventListener("click", () => submit(example));
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submitBox();
});
box.addEventListener("input", () => remember("text", box.value));
byId("scale").addEventListener("change", () => {
  remember("scale", scale());
  draw();
});

for (const choice of byId("scale").querySelectorAll("input")) choice.checked = choice.value === (recall("scale") ?? "celsius");
box.value ||= recall("text") ?? "";
example = recall("example") ?? (box.value.trim() ? null : 0);
resumeCountdowns();
extract();
