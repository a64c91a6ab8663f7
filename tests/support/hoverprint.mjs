// The real program: its command line and its server.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { randomUUID } from "node:crypto";
import { once } from "node:events";
import { existsSync, mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
const PROGRAM = process.env.HOVERPRINT ?? join(ROOT, "target/debug/hoverprint");

export function scratch() {
  const folder = mkdtempSync(join(tmpdir(), "hoverprint-"));
  process.on("exit", () => rmSync(folder, { recursive: true, force: true }));
  return folder;
}

/** Exit status 1 is an answer: no match, or a refusal on quality. */
export function run(...args) {
  const { status, stdout, stderr, error } = spawnSync(PROGRAM, args, { encoding: "utf8" });
  assert.ok(status === 0 || status === 1, `hoverprint ${args.join(" ")}: ${error ?? stderr}`);
  return stdout;
}

/** Four simulated fingers, each with its `print` and `photos`, made once for each build. */
export function simulatedFingers() {
  const folder = join(ROOT, "target/tmp/fingers");
  const [list, build] = [join(folder, "fingers.json"), statSync(PROGRAM).mtimeMs];
  const kept = existsSync(list) && JSON.parse(readFileSync(list));
  if (kept.build === build) return kept.fingers;
  run("simulate", folder, "--fingers", "4", "--photos", "2", "--seed", "7");
  const fingers = clearestFirst(
    [1, 2, 3, 4].map((number) => ({
      print: join(folder, `finger-00${number}-contact-1.png`),
      photos: [1, 2].map((take) => join(folder, `finger-00${number}-photo-${take}.jpg`)),
    })),
  );
  writeFileSync(list, JSON.stringify({ build, fingers }));
  return fingers;
}

/**
 * Sorts fingers by how well the command line matches their first photo to their print. Browser
 * tests take the clearest, since they test the way there and `evaluate` measures the accuracy.
 */
export function clearestFirst(fingers) {
  const score = ({ photos, print }) =>
    JSON.parse(run("compare", photos[0], print, "--json") || "{}").score ?? 0;
  return fingers
    .map((finger) => ({ ...finger, score: score(finger) }))
    .sort((a, b) => b.score - a.score);
}

export async function serve(...args) {
  const data = scratch();
  const child = spawn(PROGRAM, ["serve", "--port", "0", "--data", data, ...args]);
  const exited = once(child, "exit");
  process.on("exit", () => child.kill());
  let log = "";
  child.stderr.on("data", (text) => (log += text));
  const [line] = await Promise.race([once(createInterface(child.stdout), "line"), exited]);
  const url =
    /http:\S+/.exec(line)?.[0].replace(/\/$/, "") ??
    assert.fail(`the server did not start: ${log}`);
  const key = readFileSync(join(data, "first-api-key"), "utf8").trim();

  async function api(method, path, body) {
    const headers = { Authorization: `Bearer ${key}`, "Content-Type": "application/json" };
    const response = await fetch(`${url}/v1/${path}`, {
      method,
      headers,
      body: body && JSON.stringify(body),
    });
    const answer = response.status === 204 ? null : await response.json();
    assert.ok(response.ok, JSON.stringify(answer));
    return answer;
  }

  return {
    url,
    key,
    data,
    api,
    enrol: (subject, print) =>
      api("POST", `galleries/default/subjects/${subject}/enrol`, {
        images: [{ data: readFileSync(print, "base64"), kind: "contact" }],
        consent: "A test",
        display_name: subject,
      }),
    // A fake camera shows the same picture to every session.
    open: (fields) =>
      api("POST", "sessions", {
        transaction_id: randomUUID(),
        allow_replay: true,
        ttl_s: 3600,
        ...fields,
      }),
    state: (session) => api("GET", `sessions/${session.id}`),
    stop: () => (child.kill(), exited),
  };
}
