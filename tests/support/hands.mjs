import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { scratch } from "./hoverprint.mjs";
import { staticHost } from "./site.mjs";

/** A photo of four fingers of a simulated right hand, from the worker's own simulator. */
export async function simulatedHand(browser, person = 1) {
  const [host, page] = await Promise.all([staticHost(), browser.newPage()]);
  await page.goto(`${host.url}icon.svg`);
  const jpeg = await page.evaluate(async (person) => {
    const worker = new Worker("worker.js", { type: "module" });
    worker.postMessage({ simulate: { person, kind: "photo", impression: 1, hand: true } });
    const { pixels } = (await new Promise((resolve) => (worker.onmessage = resolve))).data.Ok;
    const canvas = new OffscreenCanvas(pixels.width, pixels.height);
    canvas.getContext("2d").putImageData(pixels, 0, 0);
    const blob = await canvas.convertToBlob({ type: "image/jpeg", quality: 0.95 });
    return (await blob.bytes()).toBase64();
  }, person);
  await page.close();
  host.stop();
  const path = join(scratch(), "hand.jpg");
  writeFileSync(path, jpeg, "base64");
  return path;
}
