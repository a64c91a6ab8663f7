// The headless API, in a browser and in Node.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { after, before, test } from "node:test";
import { createRecogniser } from "hoverprint/headless";
import { standInCamera } from "./support/camera.mjs";
import { launch, openPage } from "./support/chromium.mjs";
import { run, simulatedFingers } from "./support/hoverprint.mjs";
import { staticHost } from "./support/site.mjs";
import { until } from "./support/until.mjs";

const [owner, stranger] = simulatedFingers();
let browser, host;
before(async () => {
  [browser, host] = await Promise.all([launch(), staticHost()]);
  host.replaced.set("index.html", "<video></video>");
});
after(() => Promise.all([browser?.close(), host?.stop()]));

/** A page with `recogniser`, and with the bytes of the owner's `print` and `photo`. */
async function start(t, options = {}) {
  const page = await openPage(t, browser);
  const camera = await standInCamera(page);
  await page.goto(host.url);
  const files = [owner.print, owner.photos[0]].map((path) => readFileSync(path, "base64"));
  await page.evaluate(
    async ({ files, options }) => {
      const { createRecogniser } = await import("./headless.js");
      [window.print, window.photo] = files.map((file) => Uint8Array.fromBase64(file));
      window.recogniser = await createRecogniser(options);
    },
    { files, options },
  );
  return { page, camera };
}

test("in Node, files give the command line's score, and each failure its code", async () => {
  const recogniser = await createRecogniser();
  const template = async (path) => (await recogniser.extract(readFileSync(path))).template;
  const [photo, own, other] = await Promise.all(
    [owner.photos[0], owner.print, stranger.print].map(template),
  );
  const { match, score } = await recogniser.compare(photo, own);
  const native = JSON.parse(run("compare", owner.photos[0], owner.print, "--json")).score;
  assert.ok(match && Math.abs(score - native) < 0.1 * native, `${score} and ${native}`);
  assert.equal((await recogniser.compare(photo, other)).match, false);
  assert.equal((await recogniser.compare(photo, own, { falseMatchRate: 0.01 })).threshold, 20);

  const blank = { width: 300, height: 300, data: new Uint8Array(300 * 300 * 4) };
  for (const [code, call] of [
    ["no-finger", () => recogniser.extract(blank)],
    ["truncated", () => recogniser.extract({ ...blank, width: 400 })],
    ["unknown-format", () => recogniser.extract(new Blob(["name,finger"]))],
    ["invalid-argument", () => recogniser.extract(owner.print)],
    ["invalid-argument", () => recogniser.extract(blank, { kind: "ink" })],
    ["invalid-argument", () => recogniser.compare(photo, own, { falseMatchRate: 40 })],
    ["invalid-template", () => recogniser.compare(photo, own.subarray(0, 99))],
    ["load-failed", () => createRecogniser({ assets: "no/such/folder" })],
    ["closed", () => (recogniser.close(), recogniser.compare(photo, own))],
  ]) {
    await assert.rejects(call, { code });
  }
});

test("in a browser, a file, the camera and the page's own video give matching templates", async (t) => {
  const { page, camera } = await start(t);
  await camera.show(owner.photos[0]);
  const seen = await page.evaluate(async () => {
    const video = document.querySelector("video");
    const enrolled = await recogniser.extract(print);
    const matches = async ({ template }) =>
      (await recogniser.compare(template, enrolled.template)).match;
    let guidance;
    const fromCamera = await recogniser.capture(video, { onGuidance: (g) => (guidance = g) });
    const cameraState = camera.tracks[0].readyState;
    video.srcObject = camera.context.canvas.captureStream();
    await video.play();
    const others = [await recogniser.capture(video), await recogniser.extract(video)];
    return {
      matches: await Promise.all([fromCamera, ...others].map(matches)),
      guidance: [guidance.instruction, guidance.fingertips.length],
      cameras: [camera.tracks.length, cameraState],
      refusal: await recogniser.extract(new ImageData(99, 99)).catch(({ code }) => code),
    };
  });
  assert.deepEqual(seen, {
    matches: [true, true, true],
    guidance: ["hold-still", 1],
    cameras: [1, "ended"],
    refusal: "no-finger",
  });
});

test("closing ends a capture, the camera and the worker", async (t) => {
  const { page, camera } = await start(t);
  const ended = page.evaluate(() =>
    recogniser.capture(document.querySelector("video")).catch(({ code }) => code),
  );
  await camera.frames(1);
  await page.evaluate(() => recogniser.close());
  assert.equal(await ended, "aborted");
  await until(async () => (await camera.liveTracks()) === 0 && page.workers().length === 0);
});

/**
 * In place of wonnx: a "GPU" that is a second CPU worker, and goes wrong after `rightRuns`. The CPU
 * rounds more than a GPU may, so the two runs that check it are given the known answers.
 */
const standInGpu = (rightRuns) => `
  const worker = new Worker(new URL("worker.js", import.meta.url), { type: "module" });
  const ask = (request) => new Promise((resolve) => {
    worker.onmessage = ({ data }) => data.Ok && resolve(data.Ok);
    worker.postMessage(request);
  });
  let loaded = 0;
  export default () => ask({ start: { assets: new URL(".", import.meta.url).href, backend: "cpu" } });
  export async function load() {
    let [network, runs] = [loaded++, 0];
    const file = await fetch(new URL("models/known-answers.bin", import.meta.url));
    const answers = new Float32Array(await file.arrayBuffer(), network * 1024, 256);
    const spoil = ({ output }) => {
      if (++runs <= 2) answers.forEach((answer, at) => (output[at * 7919 % output.length] = answer));
      return runs > ${rightRuns} ? output.fill(0) : output;
    };
    return { run: (input) => ask({ infer: { network, input } }).then(spoil) };
  }`;

test("a GPU that is right on its first inference only is not used", async (t) => {
  for (const [rightRuns, backend] of [
    [Infinity, "webgpu"],
    [1, "cpu"],
  ]) {
    host.replaced.set("hoverprint-webgpu.js", standInGpu(rightRuns));
    const { page } = await start(t, { backend: "webgpu" });
    assert.equal(
      await page.evaluate(async () => (await recogniser.extract(photo)).backend),
      backend,
    );
  }
});
