// The latent page, on a static host.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import { after, before, test } from "node:test";
import { assertAccessible } from "./support/accessibility.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { run, scratch } from "./support/hoverprint.mjs";
import { staticHost } from "./support/site.mjs";

let browser, site, latent, mate, stranger;
before(async () => {
  const folder = scratch();
  run("simulate", folder, ..."--fingers 2 --photos 0 --latents 1 --severity 0".split(" "));
  [latent, mate, stranger] = ["1-latent", "1-contact", "2-contact"].map((name) =>
    join(folder, `finger-00${name}-1.png`),
  );
  [browser, site] = await Promise.all([launch(), staticHost()]);
});
after(() => Promise.all([browser?.close(), site?.stop()]));

async function visit(t) {
  const page = await openPage(t, browser);
  await page.goto(`${site.url}register.html`);
  const choose = (side, file) => page.setInputFiles(`#${side} [type=file]`, file);
  const status = (state) => page.locator(`#status[data-state=${state}]`).textContent();
  return { page, choose, status };
}

async function drop(page, side, file) {
  const dataTransfer = await page.evaluateHandle(
    (base64) => {
      const transfer = new DataTransfer();
      transfer.items.add(new File([Uint8Array.fromBase64(base64)], "dropped.png"));
      return transfer;
    },
    readFileSync(file, "base64"),
  );
  await page.dispatchEvent(`#${side} .zone`, "drop", { dataTransfer });
}

test("a dropped latent registers as on the command line, fades, and is never sent", async (t) => {
  const { page, choose, status } = await visit(t);
  const methods = new Set();
  page.context().on("request", (request) => methods.add(request.method()));
  await drop(page, "latent", latent);
  await drop(page, "print", mate);

  const [, count, turn] = /(\d+) points, turned by (-?\d+)°/.exec(await status("registered"));
  const { affine } = JSON.parse(run("register", latent, mate, "--json"));
  assert.ok(Math.cos(Math.atan2(affine[1][0], affine[0][0]) - (turn * Math.PI) / 180) > 0.999);
  assert.equal((await page.getAttribute("#lines .dots", "d")).match(/M/g).length, 2 * count);

  const fadedTo = async (share) => {
    await page.getByRole("slider").fill(share);
    return page.locator(".layers").screenshot();
  };
  assert.notDeepEqual(await fadedTo("0"), await fadedTo("100"));
  await assertAccessible(page);

  await choose("print", stranger);
  assert.match(await status("unregistered"), /do not register/);
  assert.ok(await page.locator("#result").isHidden());
  assert.equal(await page.getAttribute("#lines .dots", "d"), "");
  assert.deepEqual([...methods], ["GET"]);
});

test("a bad file or resolution is named, and the page goes on", async (t) => {
  const { page, choose, status } = await visit(t);
  await choose("print", mate);
  await choose("latent", { name: "<b>.png", mimeType: "image/png", buffer: Buffer.from("text") });
  assert.match(await status("error"), /^<b>\.png: not a PNG/);
  await choose("latent", latent);
  await status("registered");
  await page.fill("#print [type=number]", "5");
  await page.keyboard.press("Tab");
  assert.match(await status("error"), /print's ppi/);
});
