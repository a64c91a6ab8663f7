// From opening the page to a first template, with nothing cached. The peer only loads the networks
// and runs each once. ?engine=ours&frame=FILE, or ?engine=peer
import { NETWORKS, fetchFrame, inputFor, query, report, unwrap } from "./common.js";
import { startPeer, startProduct } from "./common.js";

async function ours() {
  const frame = fetchFrame(query.get("frame")).then(createImageBitmap);
  const [ask, source] = await Promise.all([startProduct(), frame]);
  unwrap(await ask({ extract: { source, pictures: false } }, [source]));
}

async function peer() {
  const runs = await startPeer("wasm");
  for (const [index, shape] of Object.values(NETWORKS).entries())
    await runs[index](inputFor(shape));
}

report(async () => {
  await { ours, peer }[query.get("engine")]();
  return { ms: performance.now() };
});
