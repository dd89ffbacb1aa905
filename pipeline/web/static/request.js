// One call to the endpoint, with every way that it can fail put in a cook's words.

const SLOW_MS = 5000;
const GIVE_UP_MS = 30_000;
const BUSY = "The server is busy or starting up. Try again in a moment.";

// The readers' messages also serve the command line, whose flags are of no use here.
function withoutFlags(message) {
  const clauses = String(message ?? "").split(/(?<=[;.]) (?=\S)/).filter((clause) => !/(^|[ `(])--[a-z]/.test(clause));
  return clauses.join(" ").replace(/[;.]?$/, ".").replace(/^\.$/, "");
}

function problemOf(status, reply, hadToken) {
  switch (status) {
    case 401:
      return { needsToken: true, problem: hadToken ? "That token was refused. Check it and try again." : "This server needs a token." };
    case 403:
      return { problem: "This server answers only on its own machine. Whoever runs it can open it to you by setting a token." };
    case 413:
      return { problem: "That is too much text. Paste one recipe at a time." };
    case 400:
    case 422:
      return {
        problem: "That could not be read as a recipe. Try pasting just its steps, as plain text.",
        detail: withoutFlags(reply?.message),
      };
    case 429:
    case 502:
    case 503:
    case 504:
      return { retry: true, problem: BUSY };
    default:
      return { retry: true, problem: `The server could not answer (HTTP ${status}). Try again.` };
  }
}

// Gives {rows} or {problem}.
async function requestRows({ type, body }, token, signal, onSlow) {
  const headers = { "Content-Type": type, Prefer: "plan", ...(token && { Authorization: `Bearer ${token}` }) };
  const limit = new AbortController();
  const timeouts = [setTimeout(onSlow, SLOW_MS), setTimeout(() => limit.abort(), GIVE_UP_MS)];
  const options = { method: "POST", headers, body, signal: AbortSignal.any([signal, limit.signal]) };
  const response = await fetch("v1/extract", options).catch(() => null);
  const reply = await response?.json().catch(() => null);
  timeouts.forEach((timeout) => clearTimeout(timeout));

  if (limit.signal.aborted) return { retry: true, problem: "The server is taking too long. Try again." };
  if (!response) return { retry: true, problem: "The server could not be reached. Check your connection and try again." };
  const rows = [reply].flat();
  if (!response.ok || !rows.every((row) => row?.measures)) return problemOf(response.status, reply, Boolean(token));
  if (!rows.length) return problemOf(422);
  return { rows: rows.map((row) => ({ ...row, error: row.error && withoutFlags(row.error) })) };
}
