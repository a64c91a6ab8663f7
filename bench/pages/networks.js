// The networks alone, warm, from an array to an array: ours beside onnxruntime-web.
// ?backend=cpu or webgpu, &rounds=N, and &emulated to try the page on a software adapter
import { APP, NETWORKS, inputFor, median, query, report, startPeer, unwrap } from "./common.js";

const TOLERANCE = 0.01;
const backend = query.get("backend") ?? "cpu";
const rounds = Number(query.get("rounds") ?? 31);
const warmUpRounds = Math.floor(rounds / 4);

async function startOurs() {
  const { default: init, answer } = await import(`${APP}hoverprint-worker.js`);
  await init();
  const { gpu_refusal } = unwrap(await answer({ start: { assets: APP, backend } }));
  return Object.keys(NETWORKS).map((_, network) => async (input) => {
    const inferred = unwrap(await answer({ infer: { network, input } }));
    if (inferred.backend !== backend) throw new Error(gpu_refusal ?? "the GPU failed");
    return inferred.output;
  });
}

/** The engines take turns, so that a busy moment slows both. */
async function race(engines, input) {
  const [laps, outputs] = [engines.map(() => []), []];
  for (let round = -warmUpRounds; round < rounds; round++) {
    for (const [index, run] of engines.entries()) {
      const started = performance.now();
      outputs[index] = await run(input);
      if (round >= 0) laps[index].push(performance.now() - started);
    }
  }
  const [ours, theirs] = outputs;
  const power = (values) => values.reduce((sum, value) => sum + value ** 2, 0);
  const miss = Math.sqrt(power(theirs.map((value, at) => ours[at] - value)) / power(theirs));
  if (!(miss <= TOLERANCE)) throw new Error("the two engines disagree");
  return laps.map(median);
}

report(async () => {
  const result = {};
  if (backend === "webgpu") {
    const info = (await navigator.gpu?.requestAdapter())?.info;
    const isReal = info && !info.isFallbackAdapter;
    if (!isReal && !query.has("emulated")) return result;
    result.adapter = `${info.vendor} ${info.architecture}`;
  }
  const [ours, peer] = [await startOurs(), await startPeer(backend === "cpu" ? "wasm" : backend)];
  result.networks = {};
  for (const [index, [name, shape]] of Object.entries(NETWORKS).entries()) {
    const [ours_ms, peer_ms] = await race([ours[index], peer[index]], inputFor(shape));
    result.networks[name] = { ours_ms, peer_ms };
  }
  return result;
});
