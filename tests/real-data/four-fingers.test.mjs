import assert from "node:assert/strict";
import { join } from "node:path";
import { test } from "node:test";
import { videoOf } from "../support/camera.mjs";
import { launch, openPage } from "../support/chromium.mjs";
import { ROOT, clearestFirst } from "../support/hoverprint.mjs";
import { startPortal, visit } from "../support/portal.mjs";

const frame = (hand, number) =>
  join(ROOT, `../shared/data/test/four-fingers/${hand}-photo-${number}.jpg`);

test("a real hand before the camera enrols, and verifies in another frame", async (t) => {
  const hands = ["p01-left", "p02-right", "p04-right", "p13-left"];
  const [hand] = clearestFirst(
    hands.map((name) => ({ print: frame(name, 1), photos: [frame(name, 2)] })),
  );
  const { url, server, stop } = await startPortal();
  t.after(stop);

  for (const [photo, fields] of [
    [hand.print, { purpose: "enrol", consent: "A test", captures: 1 }],
    [hand.photos[0], { purpose: "verify" }],
  ]) {
    const browser = await launch({ video: await videoOf(photo) });
    const portal = await visit(await openPage(t, browser), url, { autostart: "" });
    t.after(() => browser.close());
    await portal.begin(await server.open({ subject: "hand", ...fields }));
    if (fields.consent) await portal.press("I agree");
    assert.deepEqual(await portal.outcome(), { name: "result", status: "done" }, fields.purpose);
  }
});
