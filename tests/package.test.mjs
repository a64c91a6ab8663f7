// The npm tarball, installed in a copy of examples/react outside the checkout.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { cpSync, readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { before, test } from "node:test";
import { build, preview } from "vite";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { ROOT, scratch, serve, simulatedFingers } from "./support/hoverprint.mjs";
import { until } from "./support/until.mjs";

const [finger] = simulatedFingers();
const root = scratch();
const inApp = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: "utf8" });
const node = (script) => inApp(process.execPath, "--input-type=module", "--eval", script).trim();

before(() => {
  writeFileSync(join(root, "package.json"), `{ "type": "module" }`);
  const tarball = inApp(join(ROOT, "web/npm/pack.sh"), ".").trim();
  inApp("npm", "install", "--offline", "--no-audit", `./${tarball}`);
  cpSync(join(ROOT, "examples/react"), root, { recursive: true });
  // The example's other packages are the checkout's, so that the test needs no network.
  for (const name of ["react", "react-dom", "@types"]) {
    symlinkSync(join(ROOT, "node_modules", name), join(root, "node_modules", name));
  }
});

test("the app type-checks, verifies a finger, and releases the camera and the worker", async (t) => {
  inApp(join(ROOT, "node_modules/.bin/tsc"));
  const app = await preview({ root, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => app.close());
  const { origin } = new URL(app.resolvedUrls.local[0]);
  const server = await serve("--allow-origin", origin);
  t.after(server.stop);
  await server.enrol("owner", finger.print);
  const main = join(root, "main.tsx");
  writeFileSync(main, readFileSync(main, "utf8").replace("http://127.0.0.1:8080", server.url));
  await build({ root, logLevel: "error" });

  const browser = await launch();
  const page = await openPage(t, browser);
  t.after(() => browser.close());
  const camera = await standInCamera(page);
  const session = await server.open({ purpose: "verify", subject: "owner" });
  await page.goto(`${origin}/index.html#token=${session.token}`);
  await page.getByText("Approve this payment").waitFor();
  await camera.show(finger.photos[0]);
  await page.getByText("The capture ended: done").waitFor();
  assert.equal((await server.state(session)).status, "done");
  await until(async () => (await camera.liveTracks()) === 0 && page.workers().length === 0);
});

test("the app renders on a server, where there is no DOM", async () => {
  await build({ root, logLevel: "error", build: { ssr: "Approval.tsx", outDir: "ssr" } });
  const html = node(`
    import { createElement } from "react";
    import { renderToString } from "react-dom/server";
    import { Approval } from "./ssr/Approval.js";
    console.log(renderToString(createElement(Approval, { endpoint: "/hp", token: "t" })));`);
  assert.match(html, /^<hoverprint-capture endpoint="\/hp" token="t" autostart/);
});

test("the package extracts in Node with its own models", () => {
  const fingers = node(`
    import { readFileSync } from "node:fs";
    import { createRecogniser } from "hoverprint/headless";
    const recogniser = await createRecogniser();
    const { fingers } = await recogniser.extract(readFileSync(${JSON.stringify(finger.print)}));
    console.log(fingers.length);`);
  assert.equal(fingers, "1");
});
