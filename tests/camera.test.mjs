// The faults that cameras and browsers have, played by a stand-in for navigator.mediaDevices.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { simulatedFingers } from "./support/hoverprint.mjs";
import { startPortal, visit } from "./support/portal.mjs";
import { checkScreen } from "./support/screens.mjs";
import { until } from "./support/until.mjs";

const PHONE = [
  { label: "Front Camera", facingMode: ["user"] },
  { label: "Back Ultra Wide Camera", facingMode: ["environment"] },
  {
    label: "Back Camera",
    facingMode: ["environment"],
    focusMode: ["continuous"],
    torch: true,
    zoom: { min: 1, max: 5 },
  },
];

let browser, site;
before(async () => ([browser, site] = await Promise.all([launch(), startPortal()])));
after(() => Promise.all([browser?.close(), site?.stop()]));

async function begin(page, path = "") {
  const portal = await visit(page, site.url + path, { autostart: "" });
  await portal.begin(await site.server.open({ purpose: "identify" }));
  return portal;
}

test("each camera error has its own code and its own remedy", async (t) => {
  const cases = [
    { code: "camera-denied", failure: "NotAllowedError" },
    { code: "camera-busy", failure: "NotReadableError" },
    { code: "camera-absent", failure: "NotFoundError" },
    { code: "camera-forbidden", path: "/no-camera" },
    {
      code: "camera-insecure",
      script: () => Object.defineProperty(window, "isSecureContext", { value: false }),
    },
    {
      code: "camera-unsupported",
      script: () => Object.defineProperty(navigator, "mediaDevices", { value: undefined }),
    },
  ];
  const remedies = new Set();
  for (const { code, failure, path, script } of cases) {
    const page = await openPage(t, browser);
    await standInCamera(page, { failure });
    if (script) await page.addInitScript(script);
    const portal = await begin(page, path);
    assert.equal((await portal.next("error")).code, code);
    remedies.add(await page.locator(`[data-code=${code}]`).textContent());
    assert.equal(
      await page.locator("input[type=file]").count(),
      0,
      "this session allows no upload",
    );
    await page.close();
  }
  assert.equal(remedies.size, cases.length);
});

test("a camera that was busy opens on a second try", async (t) => {
  const page = await openPage(t, browser);
  await standInCamera(page, { failure: "NotReadableError" });
  const portal = await begin(page);
  await portal.next("error");
  await checkScreen(page, "camera-busy");
  await page.evaluate(() => (camera.failure = null));
  await portal.press("Try again");
  assert.equal((await portal.next("show-finger", "error")).instruction, "show-finger");
});

test("a phone's main lens is chosen, and the person's own choice is remembered", async (t) => {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page, { lenses: PHONE });
  const openLens = () => page.evaluate(() => camera.tracks.at(-1).getSettings().deviceId);
  await (await begin(page)).next("show-finger");
  assert.deepEqual([await openLens(), await camera.liveTracks()], ["Back Camera", 1]);
  assert.equal(await page.locator(".hp-mirrored").count(), 0);
  assert.deepEqual(
    await page.locator("video").evaluate((video) => [video.playsInline, video.muted]),
    [true, true],
  );

  await page.getByLabel("Camera").selectOption("Front Camera");
  await page.locator(".hp-mirrored").waitFor();
  await (await begin(page)).next("show-finger");
  assert.equal(await openLens(), "Front Camera");
});

test("zoom leaves the torch on, and the torch goes off before the camera stops", async (t) => {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page, { lenses: PHONE });
  const portal = await begin(page);
  await portal.press("Light");
  await page.getByLabel("Zoom").fill("3");
  await checkScreen(page, "camera-controls");
  await portal.element.evaluate((element) => element.stop());
  await until(async () => (await camera.liveTracks()) === 0);
  const log = await page.evaluate(() => camera.log);
  assert.deepEqual(log.slice(-3), [
    { focusMode: "continuous", torch: true, zoom: 3 },
    { torch: false },
    "stop",
  ]);
});

test("a steady finger that stays blurred is sent back, and the camera zooms in", async (t) => {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page, { lenses: PHONE });
  const portal = await begin(page);
  await camera.show(simulatedFingers()[0].photos[0], "blur(9px)");
  assert.equal((await portal.next("further", "captured", "error")).instruction, "further");
  assert.equal(await page.evaluate(() => camera.log.at(-1).zoom), 2);
});

test("the camera reopens when its track ends, and after the tab was hidden", async (t) => {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  const setHidden = (value) =>
    page.evaluate((value) => {
      Object.defineProperty(document, "hidden", { value, configurable: true });
      document.dispatchEvent(new Event("visibilitychange"));
    }, value);
  await (await begin(page)).next("show-finger");

  await page.evaluate(() => camera.tracks[0].stop());
  await until(async () => (await camera.liveTracks()) === 1);
  await setHidden(true);
  await until(async () => (await camera.liveTracks()) === 0);
  await setHidden(false);
  await until(async () => (await camera.liveTracks()) === 1);
  assert.deepEqual(await page.evaluate(() => heard.filter(({ name }) => name === "error")), []);
});

test("pausing releases the camera, and removing the element ends the worker too", async (t) => {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  const portal = await begin(page);
  await portal.next("show-finger");
  await portal.element.evaluate((element) => element.pause());
  await portal.next("paused");
  assert.equal(await camera.liveTracks(), 0);

  await portal.element.evaluate((element) => element.start());
  await portal.next("show-finger");
  assert.deepEqual([await camera.liveTracks(), page.workers().length], [1, 1]);
  await portal.element.evaluate((element) => element.remove());
  await until(async () => (await camera.liveTracks()) === 0 && page.workers().length === 0);
});
