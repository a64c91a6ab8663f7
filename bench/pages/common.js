// Each page measures when it is opened, and posts its figures to its own origin.

export const query = new URLSearchParams(location.search);
export const APP = new URL("app/", location).href;

/** The input of each network, in the product's order. */
export const NETWORKS = {
  segmenter: [1, 3, 192, 192],
  aligner: [1, 2, 256, 192],
  describer: [1, 1, 320, 224],
  embedder: [1, 72, 40, 28],
};

export async function report(measure) {
  const result = await measure().catch((error) => ({ error: String(error) }));
  document.body.textContent = JSON.stringify(result);
  await fetch("result", { method: "POST", body: JSON.stringify(result) });
}

export const median = (values) => values.toSorted((a, b) => a - b)[values.length >> 1];

export function inputFor(shape) {
  const length = shape.reduce((a, b) => a * b);
  return Float32Array.from({ length }, (_, index) => ((index * 131) % 251) / 125 - 1);
}

export function unwrap(reply) {
  if (typeof reply === "string") throw new Error(reply);
  if (reply.Err) throw new Error(reply.Err.detail);
  return reply.Ok;
}

/** Loads the screen's module and then the worker, as the element does. */
export async function startProduct() {
  await (await import(`${APP}hoverprint-web.js`)).default();
  const worker = new Worker(`${APP}worker.js`, { type: "module" });
  const ask = (request, transfer = []) =>
    new Promise((resolve, onerror) => {
      // A number is the download's progress.
      const onmessage = ({ data }) => typeof data === "number" || resolve(data);
      Object.assign(worker, { onmessage, onerror });
      worker.postMessage(request, transfer);
    });
  unwrap(await ask({ start: { assets: APP, backend: "cpu" } }));
  return ask;
}

export async function fetchFrame(name) {
  return (await fetch(`frames/${name}`)).blob();
}

/** onnxruntime-web's smallest build for `provider`, on one thread, with the float models. */
export async function startPeer(provider) {
  const ort = await import(`./ort/ort.${provider}.min.mjs`);
  ort.env.wasm.numThreads = 1;
  const open = async ([name, shape]) => {
    const file = await (await fetch(`float/${name}.onnx`)).bytes();
    return { file, shape };
  };
  const runs = [];
  for (const { file, shape } of await Promise.all(Object.entries(NETWORKS).map(open))) {
    const session = await ort.InferenceSession.create(file, { executionProviders: [provider] });
    runs.push(async (values) => {
      const { output } = await session.run({ input: new ort.Tensor(values, shape) });
      return output.data;
    });
  }
  return runs;
}
