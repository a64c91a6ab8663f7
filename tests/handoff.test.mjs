// A laptop hands its session to a phone, which reaches the server's HTTPS mode on loopback.
import assert from "node:assert/strict";
import { after, before, test } from "node:test";
import jsQR from "jsqr";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { simulatedFingers } from "./support/hoverprint.mjs";
import { startPortal, visit } from "./support/portal.mjs";
import { checkScreen } from "./support/screens.mjs";

const [owner] = simulatedFingers();
let browser, site;
before(async () => {
  [browser, site] = await Promise.all([launch(), startPortal("--https", "127.0.0.1:0")]);
  await site.server.enrol("owner", owner.print);
});
after(() => Promise.all([browser?.close(), site?.stop()]));

/** Reads the QR code from the screen's pixels, and opens it on a new phone. */
async function scan(t, laptop) {
  const png = await laptop.getByRole("img", { name: "QR code" }).screenshot({ caret: "initial" });
  const { width, height, rgba } = await laptop.evaluate(async (base64) => {
    const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
    const { width, height } = bitmap;
    const context = new OffscreenCanvas(width, height).getContext("2d");
    context.drawImage(bitmap, 0, 0);
    return { width, height, rgba: context.getImageData(0, 0, width, height).data };
  }, png.toString("base64"));
  return openOnPhone(t, jsQR(rgba, width, height).data);
}

async function openOnPhone(t, url) {
  const page = await openPage(t, browser, { ignoreHTTPSErrors: true });
  const camera = await standInCamera(page);
  await page.goto(url);
  return { page, camera, url };
}

async function handOff(t, fields) {
  const page = await openPage(t, browser);
  const portal = await visit(page, site.url);
  const session = await site.server.open(fields);
  await portal.begin(session);
  await portal.press("Use my phone");
  return { laptop: page, portal, session };
}

const number = (page) => page.locator(".hp-code", { hasText: /\d/ }).textContent();

test("the phone captures once both screens show the same number, and the laptop continues", async (t) => {
  const { laptop, portal, session } = await handOff(t, { purpose: "verify", subject: "owner" });
  await portal.next("handoff");
  await checkScreen(laptop, "handoff-qr");
  const phone = await scan(t, laptop);
  assert.match(phone.url, /^https:\/\/127\.0\.0\.1:\d+\/#/);
  assert.equal(await number(phone.page), await number(laptop));
  assert.equal(
    await phone.page.locator(".requester").textContent(),
    `${site.url}asks you to confirm that it is you.`,
  );
  await checkScreen(laptop, "handoff-compare");
  await checkScreen(phone.page, "phone-compare");

  const second = await openOnPhone(t, phone.url);
  await second.page.locator("[data-code=handoff-claimed]").waitFor();
  await phone.page.reload();
  assert.equal(await number(phone.page), await number(laptop));
  assert.equal(await phone.camera.liveTracks(), 0);

  await portal.press("Yes, the same");
  await phone.page.getByText("Show a fingertip").waitFor();
  await checkScreen(laptop, "handoff-waiting");
  await checkScreen(phone.page, "phone-live");
  await phone.camera.show(owner.photos[0]);
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
  assert.equal((await site.server.state(session)).status, "done");
  await phone.page.getByText("You can go back to your computer.").waitFor();
  await checkScreen(phone.page, "phone-done");
});

test("saying that the numbers differ shuts that phone out, and the next asks for consent", async (t) => {
  const fields = { purpose: "enrol", subject: "new", consent: "The portal's own words" };
  const { laptop, portal } = await handOff(t, fields);
  const stranger = await scan(t, laptop);
  await portal.press("No");
  await stranger.page.locator("[data-code=invalid-credential]").waitFor();

  const phone = await scan(t, laptop);
  await portal.press("Yes, the same");
  await phone.page.getByText(fields.consent).waitFor();
  await portal.press("Use this device");
  await laptop.getByText(fields.consent).waitFor();
});
