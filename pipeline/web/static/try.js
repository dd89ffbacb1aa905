// The page at /: sends the text box to the endpoint and draws the reply.

const box = byId("text");
const exampleText = (example) => example.directions.join("\n");
let rows = [];
let pending = null;

function request(text) {
  // An example goes as JSON until it is edited, to carry its title and language.
  const example = DATA.find((candidate) => exampleText(candidate) === text);
  if (example) return { type: "application/json", body: JSON.stringify(example) };
  // Broken JSON goes as JSON too: the server then says where it breaks. "[Optional] Chill" is a step.
  if (/^\s*(\{\s*["}]|\[\s*[{["\]])/.test(text)) return { type: "application/json", body: text };
  return { type: "text/plain; charset=utf-8", body: text };
}

function draw() {
  redraw(byId("result"), ...rows.map((row) => el("article", { class: "card" },
    el("h2", { dir: "auto" }, row.title || "Your recipe"),
    renderRecipe(row),
    fold("json", "The reply as JSON", el("pre", {}, JSON.stringify(row, null, 2))))));
}

function show(found, problem = "") {
  rows = found;
  draw();
  byId("result").removeAttribute("aria-busy");
  byId("problem").textContent = problem;
  byId("problem").hidden = !problem;
  const measures = rows.reduce((sum, row) => sum + row.measures.length, 0);
  byId("status").textContent = problem ? "" : `${plural(measures, "measure")} found`;
}

function askForToken(problem) {
  show([], problem);
  byId("auth").hidden = false;
  byId("token").focus();
}

function explain(response, reply) {
  const message = reply?.message ?? `The server sent a reply that this page cannot read (HTTP ${response.status}).`;
  return reply?.field && !message.includes(reply.field) ? `${reply.field}: ${message}` : message;
}

async function extract() {
  pending?.abort();
  const { signal } = (pending = new AbortController());
  markExample();
  const token = byId("token").value.trim();
  if (!box.value.trim()) return show([], "Paste a recipe, or pick an example.");
  if (/[^ -~]/.test(token)) return askForToken("A token holds only ASCII characters. Copy it again.");

  const { type, body } = request(box.value);
  const headers = { "Content-Type": type, ...(token && { Authorization: `Bearer ${token}` }) };
  byId("result").setAttribute("aria-busy", "true");
  byId("status").textContent = "Reading…";
  const response = await fetch("v1/extract", { method: "POST", headers, body, signal }).catch(() => null);
  const reply = await response?.json().catch(() => null);
  if (signal.aborted) return;

  if (!response) show([], "The server did not answer. Check that it is running, then try again.");
  else if (response.status === 401) askForToken(token ? "That token was refused." : "This server needs a token.");
  else if (!response.ok || !reply) show([], explain(response, reply));
  else show([reply].flat());
}

async function submit() {
  await extract();
  // On a phone the result lies below the form, out of sight.
  if (rows.length && byId("result").getBoundingClientRect().top > innerHeight / 2) {
    byId("result").focus({ preventScroll: true });
    byId("result").scrollIntoView();
  }
}

function markExample() {
  DATA.forEach((example, index) =>
    byId("examples").children[index].setAttribute("aria-pressed", exampleText(example) === box.value));
}

for (const example of DATA) {
  const button = el("button", { type: "button", lang: example.language }, example.title);
  button.addEventListener("click", () => {
    box.value = exampleText(example);
    submit();
  });
  byId("examples").append(button);
}
byId("form").addEventListener("submit", (event) => {
  event.preventDefault();
  submit();
});
box.addEventListener("keydown", (event) => {
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) submit();
});
box.addEventListener("input", markExample);
byId("scale").addEventListener("change", draw);

box.value ||= exampleText(DATA[0]);
extract();
