// Guided capture and the enrolment flow, with simulated fingers before a scripted camera.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { ROOT, simulatedFingers } from "./support/hoverprint.mjs";
import { simulatedHand } from "./support/hands.mjs";
import { startPortal, visit } from "./support/portal.mjs";
import { backOfHand, face } from "./support/scenes.mjs";
import { checkScreen } from "./support/screens.mjs";

let browser, site, first, second, third;
before(async () => {
  [first, second, third] = simulatedFingers();
  [browser, site] = await Promise.all([launch(), startPortal()]);
  await site.server.enrol("first", first.print);
});
after(() => Promise.all([browser?.close(), site?.stop()]));

async function begin(t, fields, attributes = { autostart: "" }) {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  const portal = await visit(page, site.url, attributes);
  const session = await site.server.open(fields);
  await portal.begin(session);
  return { page, camera, portal, session };
}

test("an empty scene and a blurred finger are not captured, and the finger is once it settles", async (t) => {
  const { page, camera, portal } = await begin(t, { purpose: "verify", subject: "first" });
  assert.equal((await portal.next("show-finger", "captured", "error")).instruction, "show-finger");
  await camera.show(null, "brightness(0.05)");
  assert.equal((await portal.next("more-light", "captured", "error")).instruction, "more-light");
  await camera.show(first.photos[0], "blur(9px)");
  assert.equal((await portal.next("further", "captured", "error")).instruction, "further");
  await camera.show(first.photos[0]);
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
  assert.equal(await camera.liveTracks(), 0);
  await checkScreen(page, "done");
});

test("a face and the back of a hand are never captured, and a time-out says what was missing", async (t) => {
  const { page, camera, portal } = await begin(t, { purpose: "verify", subject: "first" });
  await portal.next("show-finger");
  for (const scene of [face, backOfHand]) {
    await camera.paint(scene);
    await camera.frames(8);
  }
  await camera.show(null, "brightness(0.05)");
  assert.equal((await portal.next("more-light", "captured", "error")).instruction, "more-light");
  await page.evaluate(() => {
    const now = performance.now.bind(performance);
    performance.now = () => now() + 31_000;
  });
  assert.deepEqual(await portal.outcome(), {
    name: "error",
    code: "timeout",
    detail: "more-light",
  });
  await page.getByText("Find more light, and try again.").waitFor();
  await checkScreen(page, "timeout");
});

test("a plan of four fingers sends the wrong hand away, and takes the right one at once", async (t) => {
  const hand = await simulatedHand(browser);
  const fields = { purpose: "enrol", subject: "hand", consent: "Yes", captures: 1 };
  const attributes = { plan: "left-hand", feedback: "" };
  const { page, camera, portal } = await begin(t, fields, attributes);
  await page.evaluate(() => void (navigator.vibrate = () => (window.hasVibrated = true)));
  await camera.show(hand);
  await portal.press("I agree");
  assert.equal((await portal.next("other-hand", "captured", "error")).instruction, "other-hand");
  await checkScreen(page, "four-fingers");

  await portal.element.evaluate((element) => element.setAttribute("plan", "right-hand"));
  await portal.press("I agree");
  assert.equal((await portal.next("captured", "error")).fingers, 4);
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
  assert.equal(await page.evaluate(() => window.hasVibrated), true);
  const { fingers } = await site.server.api("GET", "galleries/default/subjects/hand");
  assert.deepEqual(fingers.sort(), ["right-index", "right-little", "right-middle", "right-ring"]);
});

test("enrolment asks for consent first, then takes two presentations that agree", async (t) => {
  const consent = "I agree <b>& so on</b>";
  const fields = {
    purpose: "enrol",
    subject: "second",
    consent,
    captures: 2,
    transaction_id: "form-17",
    duplicate_check: false,
  };
  const { page, camera, portal, session } = await begin(t, fields);
  await portal.next("consent");
  await portal.element.evaluate((element) => element.start());
  assert.equal(await page.locator(".hp-consent").textContent(), consent);
  await page.getByText("Reference form-17").waitFor();
  await checkScreen(page, "consent");
  assert.equal(await page.evaluate(() => camera.tracks.length), 0);

  await camera.show(second.photos[0]);
  await page.getByRole("button", { name: "I agree" }).press("Enter");
  assert.equal((await portal.outcome()).name, "retry");
  await portal.next("take-away");
  await page.getByText("2 of 2").waitFor();
  await checkScreen(page, "second-capture");
  await camera.show(null);
  await portal.next("show-finger");
  await camera.show(second.photos[0], "brightness(0.9)");
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
  assert.equal((await site.server.state(session)).status, "done");
});

test("a plan notices a finger shown twice, lets one be redone, and a missing one be skipped", async (t) => {
  const fingers = ["right-index", "left-index", "left-thumb"];
  const fields = {
    purpose: "enrol",
    subject: "planned",
    consent: "Yes",
    fingers,
    min_fingers: 2,
    captures: 1,
    duplicate_check: false,
  };
  const { page, portal } = await begin(t, fields);
  await portal.press("I agree");
  await page.getByText("Right index finger").waitFor();
  await portal.upload(second.photos[0]);
  await portal.press("Redo the last one");
  await page.getByText("Right index finger").waitFor();
  await portal.upload(third.photos[0]);
  await page.getByText("Left index finger").waitFor();
  await portal.upload(third.photos[0]);
  await page.getByText("You have shown that finger already.").waitFor();
  await checkScreen(page, "plan");
  await portal.press("Skip this finger");
  await page.getByText("Left thumb").waitFor();
  assert.equal(await page.getByText("Skip this finger").count(), 0);
  await portal.upload(second.photos[0]);
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
  const subject = await site.server.api("GET", "galleries/default/subjects/planned");
  assert.deepEqual(subject.fingers.sort(), ["left-thumb", "right-index"]);
});

test("a capture survives a lost connection, and a spent token is told apart from one", async (t) => {
  const { page, portal, session } = await begin(
    t,
    { purpose: "verify", subject: "first", allow_upload: true },
    {},
  );
  await portal.next("ready");
  await page.route("**/v1/capture", (route) => route.abort(), { times: 1 });
  await portal.upload(first.photos[0]);
  assert.equal((await portal.outcome()).code, "network");
  await portal.press("Try again");
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });

  await (await visit(page, site.url)).begin(session);
  assert.equal((await portal.outcome()).code, "token-spent");
});

test("texts follow the language, run right to left where they should, and can be replaced", async (t) => {
  const { page, portal } = await begin(t, { purpose: "identify" }, { lang: "es-MX" });
  await page.getByRole("button", { name: "Encender la cámara" }).waitFor();
  await portal.element.evaluate((element) =>
    Object.assign(element, { lang: "ar", texts: { "button.start": "<i>Go</i>" } }),
  );
  await page.getByRole("button", { name: "<i>Go</i>" }).waitFor();
  assert.equal(await page.locator(".hp-screen").getAttribute("dir"), "rtl");
  await checkScreen(page, "right-to-left");
});

test("every language has every text, with the same gaps", () => {
  const gaps = (language) =>
    Object.entries(JSON.parse(readFileSync(`${ROOT}/web/texts/${language}.json`))).map(
      ([key, text]) => [key, text.match(/{\w+}/g)],
    );
  for (const language of ["es", "ar"]) assert.deepEqual(gaps(language), gaps("en"));
});
