// The element in the places where real sites put it.
import assert from "node:assert/strict";
import { cpSync, readFileSync, appendFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { crc32, gzipSync } from "node:zlib";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { ROOT, scratch, simulatedFingers } from "./support/hoverprint.mjs";
import { startPortal, visit } from "./support/portal.mjs";
import { listen, staticHost } from "./support/site.mjs";

const [owner] = simulatedFingers();
const DONE = { name: "result", status: "done" };
let browser, site;
before(async () => {
  [browser, site] = await Promise.all([launch(), startPortal()]);
  await site.server.enrol("owner", owner.print);
});
after(() => Promise.all([browser?.close(), site?.stop()]));

const verification = ({ server }) => server.open({ purpose: "verify", subject: "owner" });

test("nothing heavy loads until capture is near, and then at most 3 MB, with progress", async (t) => {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  const paths = [];
  page.context().on("request", (request) => {
    const { origin, pathname } = new URL(request.url());
    if (origin === site.server.url && !pathname.startsWith("/v1/")) paths.push(pathname);
  });
  const portal = await visit(page, site.url, { autostart: "" });
  await portal.element.evaluate((element) => {
    Object.assign(element.style, { display: "block", marginTop: "5000px" });
    element.addEventListener("hoverprint-progress", (e) =>
      (window.shares ??= []).push(e.detail.loaded),
    );
  });
  await page.evaluate(
    () => new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done))),
  );
  await portal.begin(await verification(site));
  await camera.show(owner.photos[0]);
  assert.deepEqual(paths, ["/hoverprint.js", "/loader.js"]);

  await portal.element.scrollIntoViewIfNeeded();
  assert.deepEqual(await portal.outcome(), DONE);
  const shares = await page.evaluate(() => shares);
  assert.deepEqual(shares, shares.toSorted());
  assert.ok(shares.some((share) => share > 0 && share < 1) && shares.at(-1) === 1, `${shares}`);
  const gzipped = (path) => gzipSync(readFileSync(join(ROOT, "dist", path))).length;
  const bytes = [...new Set(paths)].map(gzipped).reduce((sum, size) => sum + size);
  t.diagnostic(`a first capture downloads ${bytes} bytes after gzip`);
  assert.ok(bytes <= 3e6, `${bytes} bytes`);
});

test("in another site's iframe it captures with allow=camera, and says so without", async (t) => {
  const host = await listen((request, response) => {
    const allow = request.url === "/allowed" ? "camera" : "";
    response.setHeader("Content-Type", "text/html");
    response.end(`<iframe src="${site.url}" allow="${allow}" width="700" height="700"></iframe>`);
  });
  t.after(host.stop);
  for (const [path, expected] of [
    ["/allowed", "[data-success=true]"],
    ["/plain", "[data-code=camera-forbidden]"],
  ]) {
    const page = await openPage(t, browser);
    await standInCamera(page);
    await page.goto(host.url + path);
    const [, frame] = page.frames();
    await frame.evaluate((photo) => camera.show(photo), readFileSync(owner.photos[0], "base64"));
    await frame.locator("hoverprint-capture").evaluate(
      (element, { token }) => {
        element.setAttribute("token", token);
        element.start();
      },
      await verification(site),
    );
    await frame.locator(expected).waitFor();
  }
});

test("its files can come from a third origin, and only the API from the server", async (t) => {
  const cdn = await staticHost({ "Access-Control-Allow-Origin": "*" });
  t.after(cdn.stop);
  const page = await openPage(t, browser, { bypassCSP: true });
  const camera = await standInCamera(page);
  const portal = await visit(page, site.url, { assets: cdn.url, autostart: "" });
  const asked = new Set();
  page.context().on("request", (request) => asked.add(request.url()));
  await camera.show(owner.photos[0]);
  await portal.begin(await verification(site));
  assert.deepEqual(await portal.outcome(), DONE);
  assert.deepEqual(
    [...asked].filter((url) => url.startsWith(site.server.url)),
    [`${site.server.url}/v1/capture`],
  );
});

test("the page makes its templates with the models of `serve --models`", async (t) => {
  // The same weights with a comment, which makes them another descriptor space.
  const models = scratch();
  cpSync(join(ROOT, "dist/models"), models, { recursive: true });
  appendFileSync(join(models, "describer.onnx"), "\x32\x05other");
  const read = (name) => readFileSync(join(models, name));
  const space = crc32(Buffer.concat([read("describer.onnx"), read("embedder.onnx")]));
  const calibration = { ...JSON.parse(read("calibration.json")), space };
  writeFileSync(join(models, "calibration.json"), JSON.stringify(calibration));
  const other = await startPortal("--models", models);
  t.after(other.stop);
  await other.server.enrol("owner", owner.print);

  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  const portal = await visit(page, other.url, { autostart: "" });
  await camera.show(owner.photos[0]);
  await portal.begin(await verification(other));
  assert.deepEqual(await portal.outcome(), DONE);
});
