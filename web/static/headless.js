// The headless API in a browser. ../npm/headless.d.ts describes it.
import { folder, loadModule } from "./loader.js";

/** @type {typeof import("../npm/headless.d.ts").createRecogniser} */
export async function createRecogniser(options = {}) {
  const assets = folder(options.assets);
  const { Headless } = await loadModule(assets).catch((cause) => {
    throw failure("load-failed", cause);
  });
  const headless = await Headless.load(assets, options);
  const closing = new AbortController();
  const open = () => {
    if (closing.signal.aborted) throw failure("closed", "the recogniser is closed");
    return headless;
  };
  return {
    async extract(image, options) {
      const source = await forWorker(image).catch((cause) => {
        throw failure("unreadable", cause);
      });
      return open().extract(source, options);
    },
    async capture(video, options = {}) {
      const signal = AbortSignal.any([closing.signal, ...(options.signal ? [options.signal] : [])]);
      const aborted = new Promise((resolve) => {
        signal.addEventListener("abort", resolve);
        if (signal.aborted) resolve(undefined);
      });
      return open().capture(video, options, aborted);
    },
    compare: async (a, b, options) => open().compare(a, b, options),
    close() {
      if (!closing.signal.aborted) headless.free();
      closing.abort();
    },
  };
}

/**
 * A file, or a bitmap that the worker may use up.
 * @param {import("../npm/headless.d.ts").Image} image
 */
async function forWorker(image) {
  if (image instanceof Blob) return image;
  if (image instanceof Uint8Array) return new Blob([image.slice()]);
  if (!("data" in image)) return createImageBitmap(image);
  return createImageBitmap(
    new ImageData(new Uint8ClampedArray(image.data), image.width, image.height),
  );
}

/** @param {string} code @param {unknown} cause */
function failure(code, cause) {
  return Object.assign(new Error(`${cause}`, { cause }), { code });
}
