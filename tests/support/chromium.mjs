import { execFileSync } from "node:child_process";
import { chromium } from "playwright-core";

export const EXECUTABLE =
  process.env.CHROMIUM ?? execFileSync("which", ["chromium"], { encoding: "utf8" }).trim();

export const FLAGS = [
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--no-first-run",
  "--disable-quic",
  // Gives a software adapter on a machine without a GPU.
  "--enable-unsafe-webgpu",
];

/** Long enough for WebGPU in software on a busy machine. Nothing waits it out when all is well. */
export const PATIENCE_MS = Number(process.env.PATIENCE_MS ?? 300_000);

/** `video` is a file for Chromium's fake camera to play. */
export function launch({ video } = {}) {
  const camera = [
    "--use-fake-device-for-media-stream",
    "--use-fake-ui-for-media-stream",
    `--use-file-for-fake-video-capture=${video}`,
  ];
  return chromium.launch({
    executablePath: EXECUTABLE,
    args: [...FLAGS, ...(video ? camera : [])],
  });
}

/** A page with fresh storage, closed with the test. An uncaught error or a panic fails the test. */
export async function openPage(t, browser, options = {}) {
  const context = await browser.newContext(options);
  context.setDefaultTimeout(PATIENCE_MS);
  const page = await context.newPage();
  const crashes = [];
  page.on("pageerror", (error) => crashes.push(error.stack));
  page.on(
    "console",
    (message) => /panicked|Content Security/.test(message.text()) && crashes.push(message.text()),
  );
  t.after(async () => {
    await context.close();
    if (crashes.length > 0) throw new Error(crashes.join("\n"));
  });
  return page;
}
