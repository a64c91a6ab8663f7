import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { test } from "node:test";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { ROOT, serve, simulatedFingers } from "./support/hoverprint.mjs";
import { listen } from "./support/site.mjs";

test("the example portal enrols a finger and logs it in, and a forged event logs nobody in", async (t) => {
  const [finger] = simulatedFingers();
  const { url, stop } = await listen();
  stop();
  const server = await serve("--allow-origin", url);
  t.after(server.stop);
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
  await page.getByRole("button", { name: "Enrol" }).click();
  await page.getByRole("button", { name: "I agree" }).click();
  await camera.show(finger.photos[0]);
  await page.getByText("Take your hand away").waitFor();
  await camera.show(null);
  await page.getByText("Show a fingertip").waitFor();
  await camera.show(finger.photos[1]);
  await page.getByText("Logged in as owner").waitFor();

  await camera.show(null);
  await page.getByRole("button", { name: "Log in" }).click();
  await page.getByText("Show a fingertip").waitFor();
  await page
    .locator("hoverprint-capture")
    .dispatchEvent("hoverprint-result", { detail: { status: "done" } });
  const status = page.locator("output");
  assert.equal(await status.filter({ hasText: /\w/ }).textContent(), "Refused");

  // Turned a little, since the very frame that was enrolled would be a replay.
  await page.evaluate(() => camera.context.setTransform(0.94, 0.13, -0.13, 0.94, 130, -90));
  await camera.show(finger.photos[0], "brightness(0.85)");
  assert.equal(await status.filter({ hasNotText: "Refused" }).textContent(), "Logged in as owner");
});
