import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { launch } from "./chromium.mjs";
import { scratch } from "./hoverprint.mjs";
import { until } from "./until.mjs";

/** A video of one photo, for Chromium's fake camera. A slow one leaves the CPU to the test. */
export async function videoOf(photo, framesPerSecond = 4) {
  const browser = await launch();
  const page = await browser.newPage();
  const { width, height, planes } = await page.evaluate(toYuv420, readFileSync(photo, "base64"));
  await browser.close();
  const header = `YUV4MPEG2 W${width} H${height} F${framesPerSecond}:1 Ip A1:1 C420jpeg\nFRAME\n`;
  const video = join(scratch(), "camera.y4m");
  writeFileSync(video, Buffer.concat([Buffer.from(header), Buffer.from(planes, "base64")]));
  return video;
}

/** Runs in the page. The levels are those of Rec. 601, in video range. */
async function toYuv420(base64) {
  const bitmap = await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)]));
  const [width, height] = [bitmap.width & ~1, bitmap.height & ~1];
  const plane = (shrink, offset, ...weights) => {
    const size = [width / shrink, height / shrink];
    const context = new OffscreenCanvas(...size).getContext("2d", { willReadFrequently: true });
    context.drawImage(bitmap, 0, 0, width, height, 0, 0, ...size);
    const { data } = context.getImageData(0, 0, ...size);
    const [red, green, blue] = weights;
    return new Uint8ClampedArray(data.length / 4).map(
      (_, at) => offset + red * data[4 * at] + green * data[4 * at + 1] + blue * data[4 * at + 2],
    );
  };
  const planes = new Blob([
    plane(1, 16, 0.257, 0.504, 0.098),
    plane(2, 128, -0.148, -0.291, 0.439),
    plane(2, 128, 0.439, -0.368, -0.071),
  ]);
  return { width, height, planes: (await planes.bytes()).toBase64() };
}

/**
 * Puts a scripted camera in place of `navigator.mediaDevices`. In the page, `camera.tracks` lists
 * the tracks opened, `camera.log` what was asked of them, and `camera.failure` makes opening fail.
 */
export async function standInCamera(page, options = {}) {
  await page.addInitScript(installCamera, options);
  return {
    /** Shows one of scenes.mjs. */
    async paint(scene) {
      const context = await page.evaluateHandle(async () => (await camera.show(), camera.context));
      await context.evaluate(scene);
    },
    /** Waits until the worker has been given this many more frames. */
    async frames(count) {
      const looks = () => page.evaluate(() => camera.looks);
      const goal = (await looks()) + count;
      await until(async () => (await looks()) >= goal);
    },
    /** Without a photo, an empty scene. `filter` is a CSS filter. */
    show: (photo, filter = "none") =>
      page.evaluate(
        (scene) => camera.show(...scene),
        [photo && readFileSync(photo, "base64"), filter],
      ),
    liveTracks: () =>
      page.evaluate(() => camera.tracks.filter((track) => track.readyState === "live").length),
  };
}

export function installCamera({ lenses = [{ label: "Webcam" }], failure, frameMs = 150 }) {
  const canvas = Object.assign(document.createElement("canvas"), { width: 1920, height: 1080 });
  const context = canvas.getContext("2d", { willReadFrequently: true });
  const devices = lenses.map(({ label, ...capabilities }) => ({
    kind: "videoinput",
    deviceId: label,
    label,
    getCapabilities: () => capabilities,
  }));

  async function show(base64, filter) {
    const photo = base64 && (await createImageBitmap(new Blob([Uint8Array.fromBase64(base64)])));
    Object.assign(context, { filter: photo ? "none" : filter, fillStyle: "#7d8794" }).fillRect(
      0,
      0,
      1920,
      1080,
    );
    if (photo) Object.assign(context, { filter }).drawImage(photo, 0, 0);
    context.filter = "none";
  }

  async function getUserMedia({ video }) {
    if (camera.failure) throw new DOMException("The stand-in camera failed", camera.failure);
    const device =
      devices.find(
        ({ deviceId }) => deviceId === (video.deviceId?.exact ?? video.deviceId?.ideal),
      ) ?? devices[0];
    const stream = canvas.captureStream();
    const [track] = stream.getTracks();
    const stop = track.stop.bind(track);
    camera.tracks.push(
      Object.assign(track, {
        getCapabilities: device.getCapabilities,
        getSettings: () => ({
          deviceId: device.deviceId,
          facingMode: device.getCapabilities().facingMode?.[0],
        }),
        applyConstraints: async ({ advanced }) => void camera.log.push(advanced[0]),
        stop: () => (camera.log.push("stop"), stop()),
      }),
    );
    return stream;
  }

  window.camera = { tracks: [], log: [], looks: 0, failure, show, context };
  const { postMessage } = Worker.prototype;
  Worker.prototype.postMessage = function (request, ...rest) {
    if (request.look) camera.looks++;
    postMessage.call(this, request, ...rest);
  };
  show();
  // A canvas gives a frame only when it is drawn on. Sensor noise makes each frame a new one.
  setInterval(() => {
    context.fillStyle = `hsl(0 0% ${Math.random() * 100}%)`;
    context.fillRect(0, 0, 1, 1);
  }, frameMs);
  Object.defineProperty(navigator, "mediaDevices", {
    configurable: true,
    value: { getUserMedia, enumerateDevices: async () => devices },
  });
}
