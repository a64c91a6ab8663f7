// `./dev bench capture [CAPTURES]`: how guided capture and a kiosk behave over time, in Chromium on
// the CPU path. Prints a Markdown table.
import { readFileSync } from "node:fs";
import { setTimeout } from "node:timers/promises";
import { standInCamera, videoOf } from "./support/camera.mjs";
import { PATIENCE_MS, launch } from "./support/chromium.mjs";
import { serve, simulatedFingers } from "./support/hoverprint.mjs";

const CAPTURES = Number(process.argv[2] ?? 500);
const SETTLINGS = 9;
const WATCHED_MS = 5000;

const [finger] = simulatedFingers();
const server = await serve();
await server.enrol("known", finger.print);
const row = (...cells) => console.log(`| ${cells.join(" | ")} |`);

async function openKiosk(page, name) {
  page.setDefaultTimeout(PATIENCE_MS);
  const { code } = await server.api("POST", "kiosks", { name });
  await page.goto(`${server.url}/?kiosk&hold=0&backend=cpu#pair=${code}`);
}

/** With Chromium's own fake camera, which unlike the scripted one costs the page nothing. */
async function measureGuidance() {
  const browser = await launch({ video: await videoOf(finger.photos[0], 30) });
  const page = await browser.newPage();
  await page.addInitScript(() => {
    const { postMessage } = Worker.prototype;
    Object.assign(window, { looks: 0, longTasks: [] });
    Worker.prototype.postMessage = function (request, ...rest) {
      if (request.look) looks++;
      postMessage.call(this, request, ...rest);
    };
    const note = (list) => looks > 0 && longTasks.push(...list.getEntries());
    new PerformanceObserver(note).observe({ type: "longtask" });
  });
  await openKiosk(page, "guidance");
  // From here on, the finger is outlined in every frame and nothing is extracted.
  await page.getByText("Take your hand away").waitFor();
  const read = () => page.evaluate(() => [looks, performance.now(), longTasks.length]);
  const [before, startedMs] = await read();
  await setTimeout(WATCHED_MS);
  const [after, endedMs, longTasks] = await read();
  const rate = (1e3 * (after - before)) / (endedMs - startedMs);
  row("Guidance, of a 1080p camera's 30 frames a second", rate.toFixed(1));
  row("Main-thread tasks over 50 ms, from the first frame on", longTasks);
  await browser.close();
}

/** Runs in the page. Gives `present(blurredMs)`: a hand comes, settles, is greeted and leaves. */
async function installVisitor(photo) {
  const still = async (...scene) => (
    await camera.show(...scene),
    createImageBitmap(camera.context.canvas)
  );
  const [sharp, blurred] = [await still(photo, "none"), await still(photo, "blur(9px)")];
  const empty = await still();
  // The server would take the same photo, again and again, for replays.
  const { fetch } = window;
  const greeting = { status: "done", display_name: "Visitor" };
  window.fetch = async (request) =>
    request.url.endsWith("/identify") ? Response.json(greeting) : fetch(request);
  const screen = document.querySelector(".hp-screen");
  const until = (condition) =>
    new Promise((resolve) => {
      const check = () => condition() && (observer.disconnect(), resolve());
      const observer = new MutationObserver(check);
      observer.observe(screen, { attributes: true, subtree: true });
      check();
    });
  const pause = (ms) => new Promise((resolve) => window.setTimeout(resolve, ms));
  window.present = async (blurredMs) => {
    if (blurredMs > 0) {
      camera.context.drawImage(blurred, 0, 0);
      await pause(blurredMs);
    }
    camera.context.drawImage(sharp, 0, 0);
    const settledMs = performance.now();
    await until(() => screen.dataset.phase === "working");
    const tookMs = performance.now() - settledMs;
    camera.context.drawImage(empty, 0, 0);
    await until(() => screen.dataset.phase === "live" && !screen.matches(".hp-attended"));
    // The kiosk wants a few empty frames before the next person.
    for (const goal = camera.looks + 5; camera.looks < goal;) await pause(10);
    return tookMs;
  };
}

async function memory(browser, page) {
  const tab = await page.context().newCDPSession(page);
  await tab.send("HeapProfiler.collectGarbage");
  const { usedSize } = await tab.send("Runtime.getHeapUsage");
  const { nodes } = await tab.send("Memory.getDOMCounters");
  const wasm = async (url) => (await (await import(url)).default()).memory.buffer.byteLength;
  const wasmBytes =
    (await page.evaluate(wasm, `${server.url}/hoverprint-web.js`)) +
    (await page.workers()[0].evaluate(wasm, `${server.url}/hoverprint-worker.js`));
  const whole = await browser.newBrowserCDPSession();
  const { processInfo } = await whole.send("SystemInfo.getProcessInfo");
  const privateBytes = ({ id }) =>
    1024 * /RssAnon:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))[1];
  const renderer = Math.max(...processInfo.filter((p) => p.type === "renderer").map(privateBytes));
  const mb = (bytes) => `${(bytes / 1e6).toFixed(1)} MB`;
  return `wasm ${mb(wasmBytes)}, JavaScript ${mb(usedSize)}, ${nodes} nodes, process ${mb(renderer)}`;
}

async function measureKiosk() {
  const browser = await launch();
  const page = await browser.newPage({ viewport: { width: 640, height: 400 } });
  await standInCamera(page, { frameMs: 33 });
  await openKiosk(page, "visitors");
  await page.getByText("Show a fingertip").waitFor();
  await page.evaluate(installVisitor, readFileSync(finger.photos[0], "base64"));
  const present = (blurredMs) => page.evaluate((ms) => present(ms), blurredMs);

  const times = [];
  for (let round = 0; round < SETTLINGS; round++) times.push(await present(800 + 37 * round));
  times.sort((a, b) => a - b);
  const [median, worst] = [times[SETTLINGS >> 1], times.at(-1)].map(Math.round);
  row("A blurred finger's first sharp frame to its capture", `${median} ms; at worst ${worst} ms`);

  for (let count = 1; count <= CAPTURES; count++) {
    await present(0);
    if (count % Math.ceil(CAPTURES / 10) === 0) {
      row(`Memory after ${count} kiosk captures`, await memory(browser, page));
    }
  }
  await browser.close();
}

row("Capture, CPU path", "Measured");
row("---", "---");
await measureGuidance();
await measureKiosk();
await server.stop();
