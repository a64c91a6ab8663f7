// A portal on an origin of its own, with the Content-Security-Policy of docs/embedding.md, that
// embeds <hoverprint-capture> from the real server.
import assert from "node:assert/strict";
import { createHash } from "node:crypto";
import { serve } from "./hoverprint.mjs";
import { listen } from "./site.mjs";
import { until } from "./until.mjs";

const STYLE =
  "html { background: Canvas } main { max-width: 640px; margin: auto; font: 15px Inter, sans-serif }";
const STYLE_HASH = `sha256-${createHash("sha256").update(STYLE).digest("base64")}`;

export async function startPortal(...serverArguments) {
  const site = await listen((request, response) => {
    const policy = `default-src 'none'; script-src ${server.url} 'wasm-unsafe-eval'; worker-src blob: ${server.url}; connect-src ${server.url}; style-src ${server.url} '${STYLE_HASH}'`;
    response.writeHead(200, {
      "Content-Type": "text/html",
      "Content-Security-Policy": policy,
      ...(request.url === "/no-camera" && { "Permissions-Policy": "camera=()" }),
    });
    response.end(`<!doctype html><html lang="en"><meta charset="utf-8"><title>Portal</title>
      <meta name="viewport" content="width=device-width"><meta name="color-scheme" content="light dark">
      <style>${STYLE}</style>
      <script type="module" src="${server.url}/hoverprint.js"></script>
      <main><h1>Portal</h1><hoverprint-capture></hoverprint-capture></main>`);
  });
  const server = await serve("--allow-origin", site.url, ...serverArguments);
  return { url: site.url, server, stop: () => (site.stop(), server.stop()) };
}

/** Opens the portal, and gives a handle on its element. */
export async function visit(page, url, attributes = {}) {
  await page.goto(url);
  const element = page.locator("hoverprint-capture");
  await element.evaluate((element, attributes) => {
    window.heard = [];
    for (const name of ["progress", "captured", "retry", "result", "error"]) {
      element.addEventListener(`hoverprint-${name}`, ({ detail }) =>
        heard.push({ name, ...detail }),
      );
    }
    for (const [name, value] of Object.entries(attributes)) element.setAttribute(name, value);
  }, attributes);

  /** The first event of these names or with these phases or instructions. Drops those before it. */
  async function next(...wanted) {
    const take = (wanted) => {
      const isWanted = (event) =>
        event.name === "error" ||
        [event.name, event.phase, event.instruction].some((word) => wanted.includes(word));
      return heard.splice(0, heard.findIndex(isWanted) + 1).pop();
    };
    const lastHeard = async () =>
      `no ${wanted} after ${JSON.stringify(await page.evaluate(() => heard.slice(-20)))}`;
    const event = await until(() => page.evaluate(take, wanted), lastHeard);
    assert.ok(event.name !== "error" || wanted.includes("error"), JSON.stringify(event));
    return event;
  }

  return {
    element,
    next,
    loaded: () =>
      until(() => page.evaluate(() => heard.some((e) => e.loaded === 1 || e.name === "error"))),
    outcome: () => next("result", "retry", "error"),
    press: (name) => page.getByRole("button", { name, exact: true }).click(),
    upload: (file) => page.locator("input[type=file]").setInputFiles(file),
    begin: (session) =>
      element.evaluate((element, token) => {
        heard.length = 0;
        element.setAttribute("token", token);
      }, session.token),
  };
}
