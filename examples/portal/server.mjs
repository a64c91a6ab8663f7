// A portal's backend. A real one lets only a person whom it already knows enrol.
import { randomUUID } from "node:crypto";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import { json } from "node:stream/consumers";

const { HOVERPRINT_URL = "", HOVERPRINT_KEY, PORT = "3000" } = process.env;
const page = readFileSync(new URL("index.html", import.meta.url), "utf8").replace(
  "HOVERPRINT_URL",
  HOVERPRINT_URL,
);
const attempts = new Map();

/** @param {string} path @param {object} body @returns {Promise<any>} */
async function hoverprint(path, body) {
  const headers = { Authorization: `Bearer ${HOVERPRINT_KEY}`, "Content-Type": "application/json" };
  return (
    await fetch(`${HOVERPRINT_URL}/v1/${path}`, {
      method: "POST",
      headers,
      body: JSON.stringify(body),
    })
  ).json();
}

/** @param {import("node:http").IncomingMessage} request @param {import("node:http").ServerResponse} response */
async function answer(request, response) {
  if (request.url === "/begin") {
    const { purpose, subject } = /** @type {any} */ (await json(request));
    const claim = {
      purpose: purpose === "enrol" ? "enrol" : "verify",
      subject,
      transaction_id: randomUUID(),
    };
    const consent =
      purpose === "enrol" ? "I agree that this portal keeps my fingerprint's template." : undefined;
    const { id, token, detail } = await hoverprint("sessions", { ...claim, consent });
    attempts.set(claim.transaction_id, { id, claim });
    response.setHeader("Set-Cookie", `attempt=${claim.transaction_id}; HttpOnly; SameSite=Strict`);
    return { token, message: detail };
  }
  // The browser's event is only a cue. The outcome comes from the Hoverprint server.
  const attempt = attempts.get(/attempt=([\w-]+)/.exec(request.headers.cookie ?? "")?.[1]);
  const { status } = attempt
    ? await hoverprint(`sessions/${attempt.id}/redeem`, attempt.claim)
    : { status: "none" };
  if (status !== "done") return { message: "Refused" };
  return {
    message: `${attempt.claim.purpose === "enrol" ? "Enrolled" : "Logged in as"} ${attempt.claim.subject}`,
  };
}

createServer(async (request, response) => {
  if (request.method === "GET") return response.setHeader("Content-Type", "text/html").end(page);
  response.end(
    JSON.stringify(await answer(request, response).catch((error) => ({ message: error.message }))),
  );
}).listen(Number(PORT), "127.0.0.1", () => console.log(`http://127.0.0.1:${PORT}`));
