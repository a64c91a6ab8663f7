// The demo page, on `serve --demo` and on a static host.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { launch, openPage } from "./support/chromium.mjs";
import { ROOT, serve, simulatedFingers } from "./support/hoverprint.mjs";
import { checkScreen } from "./support/screens.mjs";
import { staticHost } from "./support/site.mjs";

let browser, known;
before(async () => {
  [known] = simulatedFingers();
  browser = await launch();
});
after(() => browser?.close());

const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

async function choose(page, button, path) {
  const [chooser] = await Promise.all([page.waitForEvent("filechooser"), press(page, button)]);
  await chooser.setFiles(path);
}

async function tryTheDemo(page) {
  const name = "<i>a/b</i> é";
  await page.getByLabel("Name").fill(name);
  await choose(page, "Use a scanner print", known.print);
  await page.getByRole("button", { name: `Erase ${name}` }).waitFor();
  await press(page, "Verify");
  await choose(page, "Use a photo", known.photos[0]);
  await page.locator(".verdict").waitFor();
  assert.equal(await page.locator(".verdict strong").textContent(), `Matches ${name}`);
  await page.getByText(/\d+ matched points/).waitFor();
  assert.ok((await page.locator(".stages canvas").count()) >= 4);
  await checkScreen(page, "demo-match");

  await press(page, "Show photo of Sample A");
  await page.locator(".verdict[data-match=false]").waitFor();
  await press(page, "Enrol print of Sample A");
  await page.getByText("2 enrolled").waitFor();
  await press(page, "Erase all");
  await page.getByText("Nobody is enrolled").waitFor();
}

test("the demo enrols, verifies, identifies and erases on `serve --demo`", async (t) => {
  const server = await serve("--demo");
  t.after(server.stop);
  const page = await openPage(t, browser);
  await page.goto(server.url);
  await page.getByText("on this server").waitFor();
  await checkScreen(page, "demo");
  await tryTheDemo(page);
});

test("on a static host, under a sub-path, the demo does the same offline", async (t) => {
  const host = await staticHost();
  t.after(host.stop);
  const page = await openPage(t, browser);
  await page.goto(host.url);
  await page.evaluate(() => navigator.serviceWorker.ready);
  host.stop();
  await page.reload();
  await page.getByText("in this browser").waitFor();
  await tryTheDemo(page);
});

test("a half-published update of the static demo is never mixed with the old files", async (t) => {
  const host = await staticHost();
  t.after(host.stop);
  const page = await openPage(t, browser);
  await page.goto(host.url);
  await page.evaluate(() => navigator.serviceWorker.ready);

  // A service worker of a new version, and one file that is not the one it lists.
  const script = readFileSync(`${ROOT}/dist/offline.js`, "utf8");
  host.replaced.set("offline.js", script.replace('"version":"', '"version":"new '));
  host.replaced.set("page.css", "/* of another build */");
  const state = await page.evaluate(async () => {
    const { installing } = await (await navigator.serviceWorker.ready).update();
    while (installing.state === "installing") {
      await new Promise((resolve) => (installing.onstatechange = resolve));
    }
    return installing.state;
  });
  assert.equal(state, "redundant");
  await page.reload();
  const styles = await page.evaluate(async () => (await fetch("page.css")).text());
  assert.equal(styles, readFileSync(`${ROOT}/dist/page.css`, "utf8"));
});
