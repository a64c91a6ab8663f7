// Answers the page's requests one at a time, in order. A reply that is a string reports a crash.
import init, { answer } from "./hoverprint-worker.js";

/** @type {Promise<unknown>} */
let queue = init();

self.addEventListener("message", ({ data }) => {
  queue = queue
    .then(() => answer(data))
    .catch(String)
    .then((reply) => self.postMessage(reply));
});
