// The demo page, on `serve --demo` and on a static host, and the kiosk.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { assertAccessible } from "./support/accessibility.mjs";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { clearestFirst, run, serve, simulate } from "./support/hoverprint.mjs";
import { staticHost } from "./support/site.mjs";

let browser, known, unknown;
before(async () => {
  [known, unknown] = clearestFirst(simulate(3, 1));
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

  await press(page, "Show photo of Sample A");
  await page.locator(".verdict[data-match=false]").waitFor();
  await press(page, "Enrol print of Sample A");
  await page.getByText("2 enrolled").waitFor();
  await assertAccessible(page);
  await press(page, "Erase all");
  await page.getByText("Nobody is enrolled").waitFor();
}

test("the demo enrols, verifies, identifies and erases on `serve --demo`", async (t) => {
  const server = await serve("--demo");
  t.after(server.stop);
  const page = await openPage(t, browser);
  await page.goto(server.url);
  await page.getByText("on this server").waitFor();
  await tryTheDemo(page);
});

test("on a static host, under a sub-path, the demo does the same offline, on a dark phone", async (t) => {
  const host = await staticHost();
  t.after(host.stop);
  const page = await openPage(t, browser, {
    colorScheme: "dark",
    viewport: { width: 360, height: 740 },
  });
  await page.goto(host.url);
  await page.evaluate(() => navigator.serviceWorker.ready);
  host.stop();
  await page.reload();
  await page.getByText("in this browser").waitFor();
  await tryTheDemo(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 360);
});

test("the kiosk greets one person, forgets them, outlasts a lost server and refuses the next", async (t) => {
  const server = await serve();
  t.after(server.stop);
  await server.enrol("known", known.print);
  const [key] = /hp\w+_\S+/.exec(
    run("admin", "keys", "create", "door", "--scope", "kiosk", "--data", server.data),
  );
  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  await page.goto(`${server.url}/?kiosk#key=${key}`);
  await page.getByText("Show a fingertip").waitFor();
  assert.equal(page.url(), `${server.url}/?kiosk`);

  await camera.show(known.photos[0]);
  await page.getByText("Welcome, known").waitFor();
  await page.getByText("Take your hand away").waitFor();
  assert.doesNotMatch(await page.content(), /Welcome/);
  await camera.show(null);
  await page.getByText("Show a fingertip").waitFor();

  await page.route("**/v1/kiosk/identify", (route) => route.abort(), { times: 1 });
  await camera.show(unknown.photos[0]);
  await page.locator("[data-code=network]").waitFor();
  await page.getByText("Fingerprint not recognised").waitFor();
});
