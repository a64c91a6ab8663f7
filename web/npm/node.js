// The headless API in Node, on the calling thread. headless.d.ts describes it.
import { readFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import init, { Pipeline } from "./dist/hoverprint-node.js";

const BUILT_IN_ASSETS = new URL("../../dist", import.meta.url);

/** @type {Promise<unknown> | undefined} */
let loading;

/** @type {typeof import("./headless.d.ts").createRecogniser} */
export async function createRecogniser({ assets = BUILT_IN_ASSETS } = {}) {
  const wasm = new URL("dist/hoverprint-node_bg.wasm", import.meta.url);
  await (loading ??= init({ module_or_path: readFile(wasm) }));
  const models = join(assets instanceof URL ? fileURLToPath(assets) : assets, "models");
  /** @type {Pipeline | undefined} */
  let pipeline = await Pipeline.load((/** @type {string} */ name) => readFile(join(models, name)));
  const open = () => pipeline ?? fail("closed", "the recogniser is closed");
  return {
    async extract(image, options) {
      const source = image instanceof Blob ? new Uint8Array(await image.arrayBuffer()) : image;
      if (source instanceof Uint8Array) return open().extractFile(source, options);
      if (!(source instanceof Object && "data" in source)) {
        return fail("invalid-argument", "an image is a file's bytes, a Blob or RGBA pixels");
      }
      const { width, height, data } = source;
      return open().extractPixels(width, height, new Uint8Array(data), options);
    },
    capture: async () => fail("camera-unsupported", "Node has no camera"),
    compare: async (a, b, options) => open().compare(a, b, options),
    close() {
      pipeline?.free();
      pipeline = undefined;
    },
  };
}

/** @param {string} code @param {string} message @returns {never} */
function fail(code, message) {
  throw Object.assign(new Error(message), { code });
}
