// The kiosk, from pairing to a reboot.
import assert from "node:assert/strict";
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
import { after, before, test } from "node:test";
import { standInCamera, videoOf } from "./support/camera.mjs";
import { EXECUTABLE, launch, openPage } from "./support/chromium.mjs";
import { ROOT, scratch, simulatedFingers } from "./support/hoverprint.mjs";
import { startPortal, visit } from "./support/portal.mjs";
import { checkScreen } from "./support/screens.mjs";
import { until } from "./support/until.mjs";

// The server takes a second showing of one photo for a replay, so each test has its own.
const [alex, blake, casey, unknown] = simulatedFingers();
let browser, site, server;
before(async () => {
  [browser, site] = await Promise.all([launch(), startPortal()]);
  ({ server } = site);
  for (const [name, { print }] of Object.entries({ Alex: alex, Blake: blake, Casey: casey })) {
    await server.enrol(name, print);
  }
});
after(() => Promise.all([browser?.close(), site?.stop()]));

const addKiosk = (name) => server.api("POST", "kiosks", { name });

function reports({ id }, status) {
  const find = async () => (await server.api("GET", "kiosks")).kiosks.find((k) => k.id === id);
  return until(async () => (await find()).status === status);
}

/** Outcomes are shown for a moment only, so the page itself notes them. */
async function watchOutcomes(page) {
  await page.locator(".hp-panel").evaluate((panel) => {
    window.shown = "";
    const changes = { childList: true, characterData: true, subtree: true };
    new MutationObserver(() => (shown += panel.textContent)).observe(panel, changes);
  });
  return (text) =>
    until(
      () => page.evaluate((text) => shown.includes(text), text),
      () => text,
    );
}

async function pairedKiosk(t, name) {
  const [kiosk, page] = [await addKiosk(name), await openPage(t, browser)];
  const camera = await standInCamera(page);
  await page.goto(`${server.url}/?kiosk&hold=100#pair=${kiosk.code}`);
  await page.getByText("Show a fingertip").waitFor();
  return { kiosk, page, camera };
}

test("an operator pairs a kiosk, tests its camera, sees its heartbeat and revokes it", async (t) => {
  const [kiosk, page] = [await addKiosk("side-door"), await openPage(t, browser)];
  const camera = await standInCamera(page);
  const pair = async (code) => {
    await page.getByLabel("Pairing code").fill(code);
    await page.keyboard.press("Enter");
  };
  const calls = [];
  page.on("request", (request) => request.url().includes("/v1/") && calls.push(request.url()));
  await page.goto(`${server.url}/?kiosk`);
  await page.getByRole("link", { name: "Test the camera" }).click();
  await page.getByText("1920×1080").waitFor();
  await camera.show(alex.photos[0]);
  await page.getByText("This camera can read a fingerprint").waitFor();
  await checkScreen(page, "kiosk-camera-test");
  assert.deepEqual(calls, []);

  await page.getByRole("link", { name: "Back to the kiosk" }).click();
  await pair("0000-0000-0000");
  await page.getByText("That code is wrong").waitFor();
  await page.evaluate(() => document.fullscreenElement && document.exitFullscreen());
  await checkScreen(page, "kiosk-pairing");
  await pair(kiosk.code.toLowerCase());
  await reports(kiosk, "ready");

  await page.evaluate(() => {
    camera.failure = "NotFoundError";
    camera.tracks.at(-1).stop();
  });
  await reports(kiosk, "camera-absent");
  await page.evaluate(() => (camera.failure = null));
  await reports(kiosk, "ready");

  await server.api("DELETE", `kiosks/${kiosk.id}`);
  await page.evaluate(() => dispatchEvent(new Event("online")));
  await page.getByText("Pair this kiosk").waitFor();
  await until(async () => (await camera.liveTracks()) === 0);

  // As a start-up script would, with the revoked key still stored.
  const renewed = await addKiosk("side-door-again");
  await page.goto(`${server.url}/?kiosk&lang=en#pair=${renewed.code}`);
  await reports(renewed, "ready");
});

test("a kiosk greets one person, forgets them, outlasts its worker and its server, and refuses the next", async (t) => {
  const { kiosk, page, camera } = await pairedKiosk(t, "front-door");
  assert.doesNotMatch(page.url(), /pair/);
  await checkScreen(page, "kiosk-idle");
  const shows = await watchOutcomes(page);
  await camera.show(alex.photos[0]);
  await shows("Welcome, Alex");
  await page.getByText("Take your hand away").waitFor();
  assert.doesNotMatch(await page.content(), /Alex/);
  await camera.show(null);
  await page.getByText("Show a fingertip").waitFor();

  await page.workers()[0].evaluate(
    () =>
      void (self.postMessage = (
        (post) => () =>
          post("trap")
      )(self.postMessage.bind(self))),
  );
  await reports(kiosk, "worker-failed");
  await page.route("**/v1/kiosk/identify", (route) => route.abort(), { times: 1 });
  await camera.show(unknown.photos[0]);
  await shows("The server cannot be reached");
  await shows("Fingerprint not recognised");
});

test("a kiosk takes an update only once nobody is in front of it", async (t) => {
  const { page, camera } = await pairedKiosk(t, "back-door");
  await camera.show(unknown.photos[0]);
  await page.getByText("Take your hand away").waitFor();
  let loads = 0;
  page.on("load", () => loads++);
  await page.route("**/version.txt", (route) => route.fulfill({ body: "newer" }));
  await Promise.all([
    page.waitForResponse("**/version.txt"),
    page.evaluate(() => dispatchEvent(new Event("online"))),
  ]);
  await camera.frames(5);
  assert.equal(loads, 0);
  await camera.show(null);
  await until(() => loads === 1);
  await page.getByText("Show a fingertip").waitFor();
});

test("the element is a kiosk with a site's own texts", async (t) => {
  const { code } = await addKiosk("lobby");
  const { key } = await server.api("POST", "kiosk/pair", { code });
  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  const portal = await visit(page, site.url, { kiosk: "", token: key });
  await portal.element.evaluate((element) => (element.texts = { welcome: "Come in, {name}" }));
  const shows = await watchOutcomes(page);
  await camera.show(alex.photos[1]);
  await shows("Come in, Alex");
});

test("the example's Chromium opens a door with no touch, also after a restart", async (t) => {
  const { code } = await addKiosk("gate");
  const env = { ...process.env, HOVERPRINT_URL: server.url, HOVERPRINT_KEY: server.key };
  const door = spawn(process.execPath, [`${ROOT}/examples/kiosk/door.mjs`], { env });
  t.after(() => door.kill());
  let opened = "";
  door.stdout.on("data", (text) => (opened += text));

  Object.assign(env, { CHROMIUM: EXECUTABLE, PAIRING_CODE: code, KIOSK_PROFILE: scratch() });
  const storage = `${env.KIOSK_PROFILE}/Default/Local Storage`;
  const flags = [
    "--headless",
    "--use-fake-device-for-media-stream",
    ...(process.getuid() === 0 ? ["--no-sandbox"] : []),
  ];
  for (const [name, { photos }] of Object.entries({ Blake: blake, Casey: casey })) {
    const video = `--use-file-for-fake-video-capture=${await videoOf(photos[0])}`;
    const chromium = spawn(`${ROOT}/examples/kiosk/start-kiosk`, [...flags, video], {
      env,
      stdio: "ignore",
    });
    t.after(() => chromium.kill());
    await until(
      () => opened.includes(`open gate for ${name}`),
      async () => `${name} after "${opened}": ${JSON.stringify(await server.api("GET", "kiosks"))}`,
    );
    // Chromium writes its storage some seconds late, and not at all when it is killed first.
    await until(() => spawnSync("grep", ["-rq", "kiosk-key", storage]).status === 0);
    chromium.kill();
    await once(chromium, "exit");
  }
});
