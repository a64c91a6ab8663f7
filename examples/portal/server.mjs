// A portal's backend. A real one lets only a person whom it already knows enrol.
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
const { HOVERPRINT_URL: url = "", HOVERPRINT_KEY: key, PORT = 3000 } = process.env;
const page = `${readFileSync(`${import.meta.dirname}/index.html`)}`.replace("HOVERPRINT_URL", url);
const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
const attempts = new Map();
const post = (/** @type {string} */ path, /** @type {object} */ body) =>
  fetch(`${url}/v1/${path}`, { method: "POST", headers, body: JSON.stringify(body) })
    .then((answer) => answer.json())
    .catch((error) => ({ detail: error.message }));

createServer(async (request, response) => {
  if (request.method !== "POST") return response.setHeader("Content-Type", "text/html").end(page);
  const [, purpose, query] = /^\/(enrol|verify)\?(.*)/.exec(request.url ?? "") ?? [];
  if (purpose) {
    const subject = new URLSearchParams(query).get("subject");
    const claim = { purpose, subject, transaction_id: crypto.randomUUID() };
    const consent = purpose === "enrol" ? "This portal may keep my fingerprint." : undefined;
    const { id, token, detail } = await post("sessions", { ...claim, consent });
    attempts.set(claim.transaction_id, { id, claim });
    response.setHeader("Set-Cookie", `attempt=${claim.transaction_id}; HttpOnly; SameSite=Strict`);
    return response.end(JSON.stringify({ token, message: detail }));
  }
  // The browser's event is only a cue. The outcome comes from the Hoverprint server.
  const attempt = attempts.get(/attempt=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1]);
  const result = attempt && (await post(`sessions/${attempt.id}/redeem`, attempt.claim));
  const message = result?.status === "done" ? `Logged in as ${result.subject}` : "Refused";
  response.end(JSON.stringify({ message }));
}).listen(+PORT, "127.0.0.1", () => console.log(`http://127.0.0.1:${PORT}`));
