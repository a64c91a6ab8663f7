// Runs `wasm-pack` with these arguments, beside a static host of dist/. The test runner's own
// server (tiny_http 0.12) leaves requests unread when several connections open at once.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { writeFile } from "node:fs/promises";
import { join } from "node:path";
import { EXECUTABLE, FLAGS } from "./chromium.mjs";
import { ROOT } from "./hoverprint.mjs";
import { staticHost } from "./site.mjs";

const args = [...FLAGS, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
const capabilities = join(ROOT, "target", "webdriver.json");
await writeFile(
  capabilities,
  JSON.stringify({ "goog:chromeOptions": { binary: EXECUTABLE, args } }),
);

const demo = await staticHost({ "Access-Control-Allow-Origin": "*" });
const env = {
  ...process.env,
  DEMO_URL: demo.url,
  WASM_BINDGEN_TEST_WEBDRIVER_JSON: capabilities,
  WASM_BINDGEN_TEST_TIMEOUT: "600",
};
const child = spawn("wasm-pack", process.argv.slice(2), { env, stdio: "inherit" });
const [code] = await once(child, "exit");
demo.stop();
process.exitCode = code ?? 1;
