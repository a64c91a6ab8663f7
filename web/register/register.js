// The latent page: two images in, their correspondences and a fade out. The worker does the rest.

/**
 * @typedef {{ latent: number[], print: number[] }} Correspondence
 * @typedef {object} Registration
 * @property {boolean} registered
 * @property {number} score
 * @property {number[][]} affine
 * @property {Correspondence[]} points
 * @property {ImageData} warped
 */

const SIDES = /** @type {const} */ (["latent", "print"]);
/** More lines than this hide the ridges. Every point still gets its dot. */
const MAX_LINES = 24;

const worker = new Worker("register-worker.js", { type: "module" });
const opened = new Set();
/** @type {Correspondence[]} */
let points = [];
/** Counts changes, so that an answer to an earlier one is dropped. */
let change = 0;

/**
 * @template {Element} T
 * @param {string} selector
 * @param {new () => T} type
 */
function find(selector, type) {
  const element = document.querySelector(selector);
  if (!(element instanceof type)) throw new Error(`the page has no ${selector}`);
  return element;
}

const status = find("#status", HTMLElement);
const result = find("#result", HTMLElement);
const lines = find("#lines", SVGElement);
const fade = find("#fade", HTMLInputElement);
/** @param {string} name */
const canvas = (name) => find(`#${name} canvas, canvas#${name}`, HTMLCanvasElement);
/** @param {string} side */
const ppi = (side) => find(`#${side} [type=number]`, HTMLInputElement);

/** @param {object} request */
function ask(request) {
  const { port1, port2 } = new MessageChannel();
  worker.postMessage(request, [port2]);
  return new Promise((resolve, reject) => {
    port1.onmessage = ({ data }) => (data.error ? reject(data.error) : resolve(data.value));
  });
}

/**
 * @param {"waiting" | "working" | "registered" | "unregistered" | "error"} state
 * @param {string} text
 */
function say(state, text) {
  status.dataset.state = state;
  status.textContent = text;
}

/**
 * @param {HTMLCanvasElement} target
 * @param {ImageData | HTMLCanvasElement} source
 */
function paint(target, source) {
  [target.width, target.height] = [source.width, source.height];
  const context = target.getContext("2d");
  if (source instanceof ImageData) context?.putImageData(source, 0, 0);
  else context?.drawImage(source, 0, 0);
}

function drawPoints() {
  const frame = lines.getBoundingClientRect();
  const [from, to] = SIDES.map((side) => {
    const [{ x, y, width }, zoom] = [canvas(side).getBoundingClientRect(), canvas(side).width];
    const corner = [x - frame.x, y - frame.y];
    return points.map((point) =>
      corner.map((at, i) => at + ((point[side][i] + 0.5) * width) / zoom),
    );
  });
  const step = Math.ceil(points.length / MAX_LINES);
  const joins = from.map((start, index) => (index % step ? "" : `M${start}L${to[index]}`));
  const dots = [...from, ...to].map((dot) => `M${dot}h0`);
  find("#lines .joins", SVGElement).setAttribute("d", joins.join(""));
  find("#lines .dots", SVGElement).setAttribute("d", dots.join(""));
}

function forgetResult() {
  [points, result.hidden] = [[], true];
  drawPoints();
  return ++change;
}

/** @param {Registration | undefined} found */
function show(found) {
  const score = `Score ${(found?.score ?? 0).toFixed(0)}`;
  if (!found?.registered) return say("unregistered", `These prints do not register. ${score}.`);
  points = found.points;
  const turn = Math.round((Math.atan2(found.affine[1][0], found.affine[0][0]) * 180) / Math.PI);
  say("registered", `Registered. ${score}, ${points.length} points, turned by ${turn}°.`);
  paint(canvas("under"), canvas("print"));
  paint(canvas("over"), found.warped);
  result.hidden = false;
  drawPoints();
}

async function register() {
  const mine = forgetResult();
  const missing = SIDES.find((side) => !opened.has(side));
  if (missing) return say("waiting", `Now add the ${missing}.`);
  const wrong = SIDES.find((side) => !ppi(side).checkValidity());
  if (wrong) return say("error", `The ${wrong}'s ppi: ${ppi(wrong).validationMessage}`);
  say("working", "Registering…");
  try {
    const found = await ask({ ppi: SIDES.map((side) => ppi(side).valueAsNumber) });
    if (mine === change) show(found);
  } catch (error) {
    if (mine === change) say("error", `${error}.`);
  }
}

/**
 * @param {string} side
 * @param {File | undefined} file
 */
async function open(side, file) {
  if (!file) return;
  forgetResult();
  say("working", "Reading…");
  try {
    paint(canvas(side), await ask({ side, file }));
    opened.add(side);
    void register();
  } catch (error) {
    opened.delete(side);
    forgetResult();
    say("error", `${file.name}: ${error}.`);
  }
  canvas(side).hidden = !opened.has(side);
}

for (const side of SIDES) {
  const zone = find(`#${side}`, HTMLElement);
  const chooser = find(`#${side} [type=file]`, HTMLInputElement);
  chooser.addEventListener("change", () => {
    void open(side, chooser.files?.[0]);
    chooser.value = "";
  });
  zone.addEventListener("drop", (event) => open(side, event.dataTransfer?.files[0]));
  ppi(side).addEventListener("change", register);
}
// Without this, a browser leaves the page to show a dropped file.
for (const name of ["dragover", "drop"]) addEventListener(name, (event) => event.preventDefault());

const applyFade = () => (canvas("over").style.opacity = `${fade.value}%`);
fade.addEventListener("input", applyFade);
applyFade();
new ResizeObserver(drawPoints).observe(lines);
worker.addEventListener("error", () => say("error", "The page did not load in full. Reload it."));
