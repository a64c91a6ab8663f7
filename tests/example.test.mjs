import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { ROOT, clearestFirst, serve, simulate } from "./support/hoverprint.mjs";
import { listen } from "./support/site.mjs";

test("the example portal logs a finger in, and a forged event logs nobody in", async (t) => {
  const [finger] = clearestFirst(simulate(3, 1));
  const { url, stop } = await listen();
  stop();
  const server = await serve("--allow-origin", url);
  t.after(server.stop);
  await server.enrol("owner", finger.print);
  const env = { HOVERPRINT_URL: server.url, HOVERPRINT_KEY: server.key, PORT: new URL(url).port };
  const portal = spawn(process.execPath, [`${ROOT}/examples/portal/server.mjs`], { env });
  t.after(() => portal.kill());
  await Promise.race([once(portal.stdout, "data"), once(portal, "exit")]);

  const browser = await launch();
  const page = await openPage(t, browser);
  t.after(() => browser.close());
  const camera = await standInCamera(page);
  await page.goto(url);
  await page.getByLabel("Name").fill("owner");
  await page.getByRole("button", { name: "Log in" }).click();
  await page.getByText("Show a fingertip").waitFor();
  await page
    .locator("hoverprint-capture")
    .dispatchEvent("hoverprint-result", { detail: { status: "done" } });
  const status = page.locator("body > p");
  assert.equal(await status.filter({ hasText: /\w/ }).textContent(), "Refused");

  await camera.show(finger.photos[0]);
  assert.equal(await status.filter({ hasNotText: "Refused" }).textContent(), "Logged in as owner");
});

test("the element's module can be imported where there is no DOM", async () => {
  const { HoverprintCapture } = await import("../web/static/hoverprint.js");
  assert.deepEqual(HoverprintCapture.observedAttributes, ["endpoint", "token", "lang"]);
});
