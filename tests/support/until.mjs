import { setTimeout } from "node:timers/promises";
import { PATIENCE_MS } from "./chromium.mjs";

/** Polls from Node, since a strict page forbids the `eval` that Playwright's own polling needs. */
export async function until(condition, describe = () => `${condition}`) {
  for (const deadline = Date.now() + PATIENCE_MS; Date.now() < deadline; await setTimeout(100)) {
    const result = await condition();
    if (result) return result;
  }
  throw new Error(`timed out: ${await describe()}`);
}
