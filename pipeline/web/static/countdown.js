// Countdowns. Each keeps the moment at which it ends and counts no ticks, so a sleeping tab loses no time.

const LONGEST_TIMEOUT = 2 ** 31 - 1;
const AMOUNTS = { pound: "pounds", kilogram: "kilograms" };
const PAGE_TITLE = document.title;

// By key: {name, step, role, total, more, sides} and either `ends` (running or ringing) or `left` (paused), in ms.
const countdowns = new Map(recall("countdowns") ?? []);
const typed = new Map(); // by key, what the cook entered for a time that the recipe leaves open
const refreshers = new WeakMap();
let alarm = { at: null, cancel() {} };
let ticker = null;
let screenLock = null;
let announced = "";

const remaining = (countdown) => countdown.left ?? countdown.ends - Date.now();

function stateOf(countdown) {
  if (!countdown) return "idle";
  if (countdown.left != null) return "paused";
  return remaining(countdown) > 0 ? "running" : "ringing";
}

function clockFace(milliseconds) {
  const seconds = Math.abs(Math.ceil(milliseconds / 1000));
  const two = (n) => String(Math.floor(n) % 60).padStart(2, "0");
  const minutes = seconds >= 3600 ? `${Math.floor(seconds / 3600)}:${two(seconds / 60)}` : Math.floor(seconds / 60);
  return `${milliseconds <= -1000 ? "+" : ""}${minutes}:${two(seconds)}`;
}

function setCountdown(key, countdown) {
  if (countdown) countdowns.set(key, countdown);
  else countdowns.delete(key);
  remember("countdowns", [...countdowns]);
  arm();
  tick();
}

// Books the bell, and one wake-up, for the next end. Browsers hold back a repeating timeout far more than a single one.
function arm() {
  alarm.cancel();
  const at = Math.min(...[...countdowns.values()].map((countdown) => countdown.ends ?? Infinity));
  alarm = { at: null, cancel() {} };
  if (at < Infinity) {
    const wait = at - Date.now();
    const silence = bookBell(wait / 1000);
    const wake = wait > 0 ? setTimeout(tick, Math.min(wait, LONGEST_TIMEOUT)) : null;
    alarm = { at: wait > 0 ? at : null, cancel: () => [silence(), clearTimeout(wake)] };
  }
  clearInterval(ticker);
  ticker = at < Infinity ? setInterval(tick, 500) : null;
  keepAwake(at < Infinity);
}

// A phone that locks its screen may stop the page altogether.
function keepAwake(wanted) {
  screenLock?.then((lock) => lock?.release());
  screenLock = wanted && !document.hidden ? navigator.wakeLock?.request("screen").catch(() => null) : null;
}

function tick() {
  if (alarm.at != null && alarm.at <= Date.now()) arm(); // the audio clock stands still while a computer sleeps
  const dock = byId("running");
  for (const item of [...dock.children]) if (!countdowns.has(item.dataset.key)) item.remove();
  for (const key of countdowns.keys()) {
    if (![...dock.children].some((item) => item.dataset.key === key)) dock.append(dockItem(key));
  }
  byId("dock").hidden = !countdowns.size;
  byId("muted").hidden = !isMuted();
  for (const controls of document.querySelectorAll(".controls.active")) refreshers.get(controls)();

  const next = [...countdowns.values()].filter((countdown) => countdown.ends).sort((a, b) => a.ends - b.ends);
  const ringing = next.filter((countdown) => remaining(countdown) <= 0).map((countdown) => countdown.name).join(", ");
  if (ringing) document.title = `Time is up: ${ringing}`;
  else document.title = next.length ? `${clockFace(remaining(next[0]))} ${next[0].name}` : PAGE_TITLE;
  if (ringing === announced) return;
  announced = ringing;
  byId("announcer").textContent = ringing && `Time is up: ${ringing}`;
  if (ringing && !isMuted()) navigator.vibrate?.([300, 100, 300]);
}

const startFor = (countdown, total) => ({ ...countdown, total, left: null, ends: Date.now() + total });

// The buttons stay the same nodes in every state, so that the keyboard's focus stays on them.
function controlsFor(key, fresh, ...inputs) {
  const current = () => countdowns.get(key);
  const change = (countdown) => {
    node.classList.add("active");
    setCountdown(key, countdown);
  };
  // What the main and the second button say and do.
  const choices = () => {
    const countdown = current();
    const plusMinute = ["+1 min", () => change({
      ...countdown, total: countdown.total + 60_000,
      ...(countdown.ends ? { ends: countdown.ends + 60_000 } : { left: countdown.left + 60_000 }),
    })];
    switch (stateOf(countdown)) {
      case "idle":
        return [["Start", () => inputs.every((input) => input.control.reportValidity()) && change(startFor(fresh(), fresh().total))]];
      case "running":
        return [["Pause", () => change({ ...countdown, ends: null, left: remaining(countdown) })], plusMinute];
      case "paused":
        return [["Resume", () => change({ ...countdown, ends: Date.now() + countdown.left, left: null })], plusMinute];
      default: {
        const more = countdown.more || 60_000;
        const again = countdown.side
          ? ["Other side", () => change(startFor({ ...countdown, side: 0 }, countdown.side))]
          : [`+${time(more / 1000)}`, () => change(startFor({ ...countdown, more: 0 }, more))];
        return [["Done", () => change(null)], again];
      }
    }
  };
  const clock = el("span", { class: "clock", role: "timer" });
  const main = button({ class: "main" }, () => choices()[0][1]());
  const second = button({}, () => choices()[1]?.[1]());
  const reset = button({ class: "reset", "aria-label": "Cancel timer", title: "Cancel timer" }, () => {
    main.focus();
    change(null);
  }, "✕");
  const node = el("div", { class: "controls", dir: "ltr", "data-key": key }, inputs, clock, main, second, reset);

  const write = (target, text) => target.textContent === text || (target.textContent = text);
  const refresh = () => {
    const countdown = current();
    const state = stateOf(countdown);
    const [first, other] = choices();
    node.dataset.state = state;
    node.classList.toggle("active", Boolean(countdown));
    node.style.setProperty("--done", countdown ? 1 - Math.max(remaining(countdown), 0) / countdown.total : 0);
    write(clock, clockFace(countdown ? remaining(countdown) : fresh?.().total || 0));
    write(main, first[0]);
    write(second, other?.[0] ?? "");
    second.hidden = !other;
    reset.hidden = state === "idle" || state === "ringing";
    clock.hidden = !countdown && inputs.length > 0;
    for (const input of inputs) input.hidden = Boolean(countdown);
  };
  refreshers.set(node, refresh);
  refresh();
  return node;
}

function dockItem(key) {
  const { name, step, role } = countdowns.get(key);
  const item = el("li", { "data-key": key, "data-role": role, role: "group", "aria-label": name },
    el("span", { class: "name" }, el("small", {}, `Step ${step}`), " ", el("bdi", {}, name)),
    controlsFor(key));
  // An item that ends leaves the dock, and hands the focus back to its card.
  item.addEventListener("click", () => item.isConnected || [...document.querySelectorAll("#result .controls")]
    .find((controls) => controls.dataset.key === key)?.querySelector(".main").focus({ preventScroll: true }));
  return item;
}

// A range rings at its lower end, which is when to look, and then offers the rest.
function timerControls(row, index, name) {
  const measure = row.measures[index];
  const key = `${row.fingerprint}:${index}`;
  const least = measure.seconds_min || measure.seconds_max;
  const night = measure.flags.includes("overnight");
  const asked = least ? AMOUNTS[measure.per] : night ? "hours" : "minutes";
  const input = asked && el("input", { type: "number", min: 0.1, max: 999, step: "any", required: "", inputmode: "decimal" });
  if (input) {
    input.value = typed.get(key) ?? "";
    input.addEventListener("input", () => typed.set(key, input.value));
    input.addEventListener("keydown", (event) => {
      if (event.key !== "Enter") return;
      event.preventDefault(); // or the same key would go on to press Pause
      const start = input.closest(".controls").querySelector(".main");
      start.focus();
      start.click();
    });
  }
  const fresh = () => {
    const times = 1000 * (input ? input.valueAsNumber : 1);
    const total = (least || (night ? 3600 : 60)) * times;
    const more = Math.max((measure.seconds_max ?? 0) * times - total, 0);
    return { name, step: measure.step + 1, role: measure.role, total, more, side: measure.per === "side" ? total : 0 };
  };
  return input ? controlsFor(key, fresh, el("label", {}, input, asked)) : controlsFor(key, fresh);
}

function resumeCountdowns() {
  arm();
  tick();
}

document.addEventListener("visibilitychange", resumeCountdowns);
for (const gesture of ["pointerup", "keyup"]) {
  document.addEventListener(gesture, () => audio && audio.state !== "running" && resumeCountdowns());
}
// Nothing that has the focus may lie under the dock.
new ResizeObserver(() => document.documentElement.style.setProperty("--dock", `${byId("dock").offsetHeight}px`))
  .observe(byId("dock"));
