// <hoverprint-capture>: the capture screen as a custom element. docs/embedding.md describes it.
// This file is all that a page loads until the element is in view and has a token.

/** @typedef {import("./hoverprint-web.js").Mounted} Mounted */

// Through a variable, so that a bundler does not take the folder for an asset.
const SCRIPT = import.meta.url;

/** @type {Map<string, Promise<typeof import("./hoverprint-web.js")>>} */
const modules = new Map();

/** @param {string} server */
function loadModule(server) {
  const loading =
    modules.get(server) ??
    import(/* @vite-ignore */ /* webpackIgnore: true */ `${server}hoverprint-web.js`).then(
      async (module) => {
        await module.default();
        return module;
      },
    );
  modules.set(server, loading);
  loading.catch(() => modules.delete(server));
  return loading;
}

/** A short tone and a tap, for people who are looking at their hand. */
function acknowledge() {
  navigator.vibrate?.(40);
  const audio = new AudioContext();
  const tone = new OscillatorNode(audio, { frequency: 880 });
  tone.connect(new GainNode(audio, { gain: 0.1 })).connect(audio.destination);
  tone.addEventListener("ended", () => audio.close());
  tone.start();
  tone.stop(audio.currentTime + 0.1);
}

// A server that renders pages has no HTMLElement, and must still be able to import this file.
const Base =
  globalThis.HTMLElement ?? /** @type {typeof HTMLElement} */ (/** @type {unknown} */ (Object));

export class HoverprintCapture extends Base {
  static observedAttributes = ["endpoint", "token", "lang"];

  /** @type {Mounted | undefined} */
  #mounted;
  /** @type {Record<string, string>} */
  #texts = {};
  #styles = Object.assign(document.createElement("link"), { rel: "stylesheet" });
  #content = document.createElement("div");
  #isNear = false;
  #wantsStart = false;
  #observer = new IntersectionObserver((entries) => {
    this.#isNear ||= entries.some((entry) => entry.isIntersecting);
    this.#mount();
  });

  constructor() {
    super();
    this.attachShadow({ mode: "open" }).append(this.#styles, this.#content);
    // A page may set `texts` before this file has loaded, which hides the setter.
    if (Object.hasOwn(this, "texts")) {
      const { texts } = this;
      Reflect.deleteProperty(this, "texts");
      this.texts = texts;
    }
  }

  /** Replacements for the built-in texts, by key. */
  get texts() {
    return this.#texts;
  }

  set texts(replacements) {
    this.#texts = replacements;
    this.#translate();
  }

  /** Opens the camera, or resumes after `pause`. Consent is still asked for first. */
  start() {
    if (this.#mounted?.isIdle()) this.#begin(true);
    else if (this.#mounted) this.#mounted.proceed();
    else {
      this.#isNear = this.#wantsStart = true;
      this.#mount();
    }
  }

  /** Releases the camera, and keeps the fingers captured so far. */
  pause() {
    this.#wantsStart = false;
    this.#mounted?.pause();
  }

  /** Releases the camera, and forgets whatever has not been sent. */
  stop() {
    this.#wantsStart = false;
    this.#mounted?.stop();
  }

  connectedCallback() {
    this.#observer.observe(this);
  }

  disconnectedCallback() {
    this.#observer.disconnect();
    this.#isNear = false;
    this.stop();
    const mounted = this.#mounted;
    this.#mounted = undefined;
    // After the stopped session has let go of the camera.
    queueMicrotask(() => mounted?.free());
  }

  /** @param {string} name @param {string | null} before @param {string | null} after */
  attributeChangedCallback(name, before, after) {
    if (name === "lang") this.#translate();
    else if (!this.#mounted) this.#mount();
    else if (before !== after) this.#begin(false);
  }

  async #mount() {
    const isDue = () =>
      this.isConnected && this.#isNear && this.getAttribute("token") && !this.#mounted;
    if (!isDue()) return;
    const server = this.#server();
    this.#styles.href = `${server}capture.css`;
    const module = await loadModule(server).catch((error) =>
      this.#emit("error", { code: "load-failed", detail: String(error) }),
    );
    if (!module || !isDue()) return;
    this.#mounted = new module.Mounted(
      this.#content,
      server,
      this.getAttribute("backend"),
      this.#emit.bind(this),
    );
    this.#translate();
    this.#begin(this.#wantsStart);
    this.#wantsStart = false;
  }

  /** @param {boolean} start */
  #begin(start) {
    const token = this.getAttribute("token");
    if (token) this.#mounted?.begin(this.#server(), token, start || this.hasAttribute("autostart"));
    else this.stop();
  }

  /** The screen and the models come from the server too, so they always match its templates. */
  #server() {
    const endpoint = this.getAttribute("endpoint")?.replace(/\/*$/, "/");
    return (endpoint ? new URL(endpoint, document.baseURI) : new URL(".", SCRIPT)).href;
  }

  #translate() {
    this.#mounted?.translate(
      this.closest("[lang]")?.getAttribute("lang") ?? navigator.language,
      this.#texts,
    );
  }

  /** @param {string} name @param {unknown} detail */
  #emit(name, detail) {
    // Later, so that a listener may call back into the element, or remove it.
    queueMicrotask(() => {
      if (name === "captured" && this.hasAttribute("feedback")) acknowledge();
      this.dispatchEvent(
        new CustomEvent(`hoverprint-${name}`, { detail, bubbles: true, composed: true }),
      );
    });
  }
}

if (globalThis.customElements && !customElements.get("hoverprint-capture")) {
  customElements.define("hoverprint-capture", HoverprintCapture);
}
