// Files as people bring them, through the capture screen's upload.
import assert from "node:assert/strict";
import { readFileSync, truncateSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { launch, openPage } from "./support/chromium.mjs";
import { run, scratch, simulatedFingers } from "./support/hoverprint.mjs";
import { startPortal, visit } from "./support/portal.mjs";

let browser, site, finger;
before(async () => {
  [finger] = simulatedFingers();
  [browser, site] = await Promise.all([launch(), startPortal()]);
  await site.server.enrol("owner", finger.print);
});
after(() => Promise.all([browser?.close(), site?.stop()]));

const file = (buffer) => ({ name: "upload.jpg", mimeType: "image/jpeg", buffer });
const verification = (fields) =>
  site.server.open({ purpose: "verify", subject: "owner", allow_upload: true, ...fields });

/** Draws with `paint(context, photo, argument)` on a canvas, and gives the encoded file. */
async function draw(page, [width, height], paint, { type = "image/png", argument } = {}) {
  const photo = await page.evaluateHandle(
    (base64) => createImageBitmap(new Blob([Uint8Array.fromBase64(base64)])),
    readFileSync(finger.photos[0], "base64"),
  );
  const canvas = await page.evaluateHandle(
    (size) => Object.assign(document.createElement("canvas"), size),
    { width, height },
  );
  await (
    await canvas.evaluateHandle((canvas) => canvas.getContext("2d"))
  ).evaluate(paint, { photo, argument });
  return Buffer.from(
    (await canvas.evaluate((canvas, type) => canvas.toDataURL(type, 0.95), type)).split(",")[1],
    "base64",
  );
}

test("a bad file gets an error that names the cause, costs no try, and is not sent", async (t) => {
  const page = await openPage(t, browser);
  const portal = await visit(page, site.url);
  const posts = [];
  page.on("request", (request) => request.method() === "POST" && posts.push(request.url()));
  await portal.begin(await verification());

  const sky = (context) => {
    const gradient = context.createLinearGradient(0, 0, 0, 720);
    ["#4a76b8", "#dfe6ee"].forEach((colour, stop) => gradient.addColorStop(stop, colour));
    Object.assign(context, { fillStyle: gradient }).fillRect(0, 0, 1280, 720);
  };
  const [huge, wsq] = ["huge.jpg", "print.wsq"].map((name) => join(scratch(), name));
  writeFileSync(huge, "");
  truncateSync(huge, 101e6);
  run("convert", finger.print, wsq);
  const firstHalf = (path) => file(readFileSync(path).subarray(0, readFileSync(path).length / 2));

  for (const [upload, code, detail] of [
    [file(await draw(page, [1280, 720], sky)), "no-finger", /no finger/],
    [file(await draw(page, [640, 480], () => {})), "no-finger", /blank/],
    [file(await draw(page, [8, 8], sky)), "too-small", /8×8/],
    [huge, "too-large", /101 MB/],
    [firstHalf(finger.photos[0]), "unreadable", /cut short/],
    [firstHalf(finger.print), "unreadable", /cut short/],
    [firstHalf(wsq), "unreadable", /cut short/],
    [file(Buffer.from("\0\0\0\x18ftypheic\0\0\0\0mif1heic")), "heic", /HEIC/],
    [file(Buffer.from("II*\0\x08\0\0\0")), "unknown-format", /Tiff/],
    [file(Buffer.from("name,finger\n")), "unknown-format", /not an image/],
  ]) {
    await portal.upload(upload);
    const error = await portal.outcome();
    assert.equal(error.code, code, JSON.stringify(error));
    assert.match(error.detail, detail);
    assert.doesNotMatch(
      await page.locator(`[data-code=${code}]`).textContent(),
      /Something went wrong/,
    );
  }
  assert.deepEqual(posts, []);
  await portal.upload(finger.photos[0]);
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
});

test("a photo matches in each of the eight EXIF orientations", async (t) => {
  const page = await openPage(t, browser);
  const portal = await visit(page, site.url);
  // What a camera stores for each orientation, as a canvas transform of the upright photo.
  const [w, h] = [1920, 1080];
  const stored = [
    [1, 0, 0, 1, 0, 0],
    [-1, 0, 0, 1, w, 0],
    [-1, 0, 0, -1, w, h],
    [1, 0, 0, -1, 0, h],
    [0, 1, 1, 0, 0, 0],
    [0, -1, 1, 0, 0, w],
    [0, -1, -1, 0, h, w],
    [0, 1, -1, 0, h, 0],
  ];
  const paint = (context, { photo, argument }) => (
    context.setTransform(...argument),
    context.drawImage(photo, 0, 0)
  );
  for (const [index, argument] of stored.entries()) {
    const jpeg = await draw(page, index < 4 ? [w, h] : [h, w], paint, {
      type: "image/jpeg",
      argument,
    });
    const exif = Buffer.from(
      `ffe100224578696600004d4d002a0000000800010112000300000001000${index + 1}000000000000`,
      "hex",
    );
    await portal.begin(await verification());
    await portal.next("ready");
    await portal.upload(file(Buffer.concat([jpeg.subarray(0, 2), exif, jpeg.subarray(2)])));
    assert.deepEqual(
      await portal.outcome(),
      { name: "result", status: "done" },
      `orientation ${index + 1}`,
    );
  }
});

test("a scanner print in WSQ is read in the browser", async (t) => {
  const portal = await visit(await openPage(t, browser), site.url);
  const wsq = join(scratch(), "print.wsq");
  run("convert", finger.print, wsq);
  await portal.begin(await verification({ kind: "contact" }));
  await portal.upload(wsq);
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
});
