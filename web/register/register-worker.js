// Holds the two images, and answers the page's requests one at a time, in order.
import init, { Networks, Scan } from "./hoverprint-register.js";

/** A 600 ppi scan of a whole card has a third of this. */
const MAX_FILE_MB = 100;

/** @type {Map<string, Scan>} */
const scans = new Map();
/** @type {Networks | undefined} */
let networks;

/**
 * @param {Uint8Array} rgba
 * @param {Scan} scan
 */
const pixels = (rgba, scan) => new ImageData(new Uint8ClampedArray(rgba), scan.width());

/** @param {{ side: string, file: File }} request */
async function open({ side, file }) {
  scans.get(side)?.free();
  scans.delete(side);
  if (file.size > MAX_FILE_MB * 1e6) throw new Error(`the file is larger than ${MAX_FILE_MB} MB`);
  const scan = new Scan(new Uint8Array(await file.arrayBuffer()));
  scans.set(side, scan);
  return pixels(scan.rgba(), scan);
}

/** @param {{ ppi: number[] }} request */
async function register({ ppi }) {
  const [latent, print] = [scans.get("latent"), scans.get("print")];
  if (!latent || !print) throw new Error("two images are needed");
  networks ??= await Networks.fetch();
  const found = networks.register(latent, ppi[0], print, ppi[1]);
  const result = found && { ...JSON.parse(found.json), warped: pixels(found.warped, print) };
  found?.free();
  return result;
}

/** @type {Promise<unknown>} */
let queue = Promise.resolve();

self.addEventListener("message", ({ data, ports: [port] }) => {
  queue = queue
    .then(() => init())
    .then(() => (data.file ? open(data) : register(data)))
    .then(
      (value) => port.postMessage({ value }),
      (error) => port.postMessage({ error: error.message }),
    );
});
