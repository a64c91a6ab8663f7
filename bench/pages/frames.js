// Frames to templates on the CPU, timed from posting a frame to having the answer.
// ?one=FILE&one=…&four=FILE&…&rounds=N
import { fetchFrame, median, query, report, startProduct, unwrap } from "./common.js";

const WARM_UP_ROUNDS = 2;
const rounds = Number(query.get("rounds"));

async function measure(ask, names) {
  async function timed(file, request) {
    const frame = await createImageBitmap(file);
    const started = performance.now();
    const reply = await ask(request(frame), [frame]);
    return [reply, performance.now() - started];
  }
  const laps = [];
  let refused = 0;
  for (const name of names) {
    const file = await fetchFrame(name);
    for (let round = -WARM_UP_ROUNDS; round < rounds; round++) {
      const [, guidance] = await timed(file, (frame) => ({ look: { frame } }));
      const [reply, total] = await timed(file, (source) => ({
        extract: { source, pictures: false },
      }));
      if (reply.Err) {
        refused++;
        break;
      }
      const { timings, template } = unwrap(reply);
      if (round >= 0)
        laps.push({ ...Object.fromEntries(timings), total, guidance, bytes: template.length });
    }
  }
  if (laps.length === 0) throw new Error("every frame was refused");
  const medianOf = (name) => [name, median(laps.map((lap) => lap[name]))];
  return { ...Object.fromEntries(Object.keys(laps[0]).map(medianOf)), refused };
}

report(async () => {
  const ask = await startProduct();
  const one = await measure(ask, query.getAll("one"));
  return { one, four: await measure(ask, query.getAll("four")) };
});
