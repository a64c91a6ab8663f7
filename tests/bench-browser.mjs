// Times a frame's way to a template on one browser CPU thread, in the built dist/.
// Usage: node tests/bench-browser.mjs IMAGE...
// Prints {browser, images, refused, stages_ms, total_ms, guidance_ms}: medians over all rounds.
import { readFileSync } from "node:fs";
import { launch } from "./support/chromium.mjs";
import { staticHost } from "./support/site.mjs";

const WARM_UP_ROUNDS = 2;
const ROUNDS = 7;

const images = process.argv.slice(2).map((path) => readFileSync(path, "base64"));
if (images.length === 0) {
  console.error("Usage: node tests/bench-browser.mjs IMAGE...");
  process.exit(2);
}

const [site, browser] = await Promise.all([staticHost(), launch()]);
const page = await browser.newPage();
await page.goto(`${site.url}icon.svg`);
const { laps, refused } = await page.evaluate(measure, {
  images,
  rounds: [-WARM_UP_ROUNDS, ROUNDS],
});
await browser.close();
site.stop();

if (laps.length === 0) {
  console.error(`Every image was refused: ${refused}`);
  process.exit(1);
}
const median = (name) =>
  Math.round(laps.map((lap) => lap[name]).sort((a, b) => a - b)[laps.length >> 1] * 10) / 10;
const { total, guidance, ...stages } = Object.fromEntries(
  Object.keys(laps[0]).map((name) => [name, median(name)]),
);
const counts = { images: images.length, refused: refused.length };
console.log(
  JSON.stringify({
    browser: `Chromium ${browser.version()}`,
    ...counts,
    stages_ms: stages,
    total_ms: total,
    guidance_ms: guidance,
  }),
);

/** `total` and `guidance` are as the page sees them, from posting a frame to having the answer. */
async function measure({ images, rounds }) {
  const worker = new Worker("worker.js", { type: "module" });
  async function ask(request, transfer = []) {
    const started = performance.now();
    const { data } = await new Promise((resolve, reject) => {
      Object.assign(worker, { onmessage: resolve, onerror: reject }).postMessage(request, transfer);
    });
    if (typeof data === "string") throw new Error(data);
    return { ...data, ms: performance.now() - started };
  }
  const { Err } = await ask({ start: { assets: new URL(".", location).href, backend: "cpu" } });
  if (Err) throw new Error(Err.detail);

  const [laps, refused] = [[], []];
  for (const image of images) {
    const decode = () => createImageBitmap(new Blob([Uint8Array.fromBase64(image)]));
    for (let round = rounds[0]; round < rounds[1]; round++) {
      const [frame, source] = [await decode(), await decode()];
      const look = await ask({ look: { frame } }, [frame]);
      const { Ok, Err, ms } = await ask({ extract: { source, pictures: false } }, [source]);
      if (Err) {
        refused.push(Err.code);
        break;
      }
      if (round >= 0)
        laps.push({ ...Object.fromEntries(Ok.timings), total: ms, guidance: look.ms });
    }
  }
  return { laps, refused };
}
