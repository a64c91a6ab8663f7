// Prints the capabilities that `wasm-pack test` starts Chromium with.
import { EXECUTABLE, FLAGS } from "./chromium.mjs";

const args = [...FLAGS, ...(process.getuid?.() === 0 ? ["--no-sandbox"] : [])];
console.log(JSON.stringify({ "goog:chromeOptions": { binary: EXECUTABLE, args } }));
