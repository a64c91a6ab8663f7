import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { build, preview } from "vite";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { ROOT, clearestFirst, scratch, serve, simulate } from "./support/hoverprint.mjs";
import { visit } from "./support/portal.mjs";

test("the npm tarball, installed in an empty Vite app, type-checks and verifies a finger", async (t) => {
  const root = scratch();
  const inApp = (program, ...args) => execFileSync(program, args, { cwd: root, encoding: "utf8" });
  writeFileSync(join(root, "package.json"), `{ "type": "module" }`);
  writeFileSync(
    join(root, "index.html"),
    `<script type="module" src="main.ts"></script><hoverprint-capture></hoverprint-capture>`,
  );
  writeFileSync(
    join(root, "main.ts"),
    `import "hoverprint";
     document.querySelector("hoverprint-capture")!.texts = { "done.verify": "Approved" };
     addEventListener("hoverprint-result", ({ detail }) => (document.title = detail.status));`,
  );
  const tarball = inApp(join(ROOT, "web/npm/pack.sh"), ".").trim();
  inApp("npm", "install", "--offline", "--no-audit", `./${tarball}`);
  inApp(
    join(ROOT, "node_modules/.bin/tsc"),
    "--strict",
    "--noEmit",
    "--module",
    "nodenext",
    "main.ts",
  );
  await build({ root, logLevel: "error" });
  const app = await preview({ root, preview: { host: "127.0.0.1", port: 0 } });
  t.after(() => app.close());
  const { origin } = new URL(app.resolvedUrls.local[0]);

  const [finger] = clearestFirst(simulate(3, 1));
  const server = await serve("--allow-origin", origin);
  t.after(server.stop);
  await server.enrol("owner", finger.print);
  const browser = await launch();
  const page = await openPage(t, browser);
  t.after(() => browser.close());
  const camera = await standInCamera(page);
  const portal = await visit(page, origin, { endpoint: server.url, autostart: "" });
  await camera.show(finger.photos[0]);
  await portal.begin(await server.open({ purpose: "verify", subject: "owner" }));
  assert.deepEqual(await portal.outcome(), { name: "result", status: "done" });
  assert.deepEqual(
    [await page.title(), await page.locator("[data-success]").textContent()],
    ["done", "Approved"],
  );
});
