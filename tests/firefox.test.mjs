// Firefox has no fake camera that plays a file, so the page brings the scripted one.
import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { json } from "node:stream/consumers";
import { test } from "node:test";
import { installCamera } from "./support/camera.mjs";
import { scratch, serve, simulatedFingers } from "./support/hoverprint.mjs";
import { listen } from "./support/site.mjs";
import { until } from "./support/until.mjs";

/** Without these, a new profile calls its maker's servers. */
const PREFERENCES = {
  "app.normandy.enabled": false,
  "app.update.enabled": false,
  "browser.region.update.enabled": false,
  "datareporting.policy.dataSubmissionEnabled": false,
  "network.captive-portal-service.enabled": false,
  "network.connectivity-service.enabled": false,
  "network.dns.disabled": true,
};

/** Runs in the page: captures for each token, and posts each outcome. */
async function verifyEach(tokens, photo) {
  await camera.show(photo);
  const element = document.querySelector("hoverprint-capture");
  for (const token of tokens) {
    const { type, detail } = await new Promise((resolve) => {
      for (const name of ["result", "retry", "error"])
        addEventListener(`hoverprint-${name}`, resolve);
      element.setAttribute("token", token);
    });
    element.stop();
    await fetch("/", { method: "POST", body: JSON.stringify({ type, ...detail }) });
  }
}

test("in Firefox, the right finger is accepted and a wrong one refused", async (t) => {
  const [owner, stranger] = simulatedFingers();
  const outcomes = [];
  const site = await listen(async (request, response) => {
    if (request.method === "POST") outcomes.push(await json(request));
    response.setHeader("Content-Type", "text/html").end(`<!doctype html><meta charset="utf-8">
      <script type="module" src="${server.url}/hoverprint.js"></script>
      <hoverprint-capture autostart></hoverprint-capture>
      <script type="module">
        (${installCamera})({});
        (${verifyEach})(${JSON.stringify(tokens)}, "${readFileSync(owner.photos[0], "base64")}");
      </script>`);
  });
  t.after(site.stop);
  const server = await serve("--allow-origin", site.url);
  t.after(server.stop);
  const tokens = [];
  for (const [subject, { print }] of Object.entries({ owner, stranger })) {
    await server.enrol(subject, print);
    tokens.push((await server.open({ purpose: "verify", subject })).token);
  }

  const profile = scratch();
  const lines = Object.entries(PREFERENCES).map(([name, on]) => `user_pref("${name}", ${on});`);
  writeFileSync(join(profile, "user.js"), lines.join("\n"));
  const flags = ["--headless", "--no-remote", "--profile", profile, site.url];
  const firefox = spawn(process.env.FIREFOX ?? "firefox-esr", flags, { stdio: "ignore" });
  t.after(() => firefox.kill() && once(firefox, "exit"));
  await until(() => outcomes.length === tokens.length || firefox.exitCode !== null);
  assert.deepEqual(outcomes, [
    { type: "hoverprint-result", status: "done" },
    { type: "hoverprint-retry" },
  ]);
});
