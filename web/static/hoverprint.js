// <hoverprint-capture>: the capture screen as a custom element. docs/embedding.md describes it.
// A page loads nothing heavy until the element is near the view and has a token.
import { folder, loadModule } from "./loader.js";

/** @typedef {import("./hoverprint-web.js").Mounted} Mounted */

// A server that renders pages has no HTMLElement, and must still be able to import this file.
const Base =
  globalThis.HTMLElement ?? /** @type {typeof HTMLElement} */ (/** @type {unknown} */ (Object));

export class HoverprintCapture extends Base {
  static observedAttributes = ["endpoint", "token", "plan", "lang", "feedback"];

  /** @type {Mounted | undefined} */
  #mounted;
  /** @type {Record<string, string>} */
  #texts = {};
  #styles = Object.assign(document.createElement("link"), { rel: "stylesheet" });
  #content = document.createElement("div");
  #placeholder = Object.assign(document.createElement("progress"), {
    ariaHidden: "true",
    part: "loading",
  });
  #isNear = false;
  #wantsStart = false;
  #observer = new IntersectionObserver(
    (entries) => {
      this.#isNear = entries[entries.length - 1].isIntersecting;
      this.#mount();
    },
    { rootMargin: "300px" },
  );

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
    this.#texts = replacements ?? {};
    this.#configure();
  }

  /** Opens the camera, or resumes after `pause`. Consent is still asked for first. */
  start() {
    if (this.#mounted?.isIdle()) this.#begin(true);
    else if (this.#mounted) this.#mounted.proceed();
    else {
      this.#wantsStart = true;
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
    if (name === "lang" || name === "feedback") this.#configure();
    else if (!this.#mounted) this.#mount();
    else if (before !== after) this.#begin(false);
  }

  async #mount() {
    const isDue = () =>
      this.isConnected &&
      (this.#isNear || this.#wantsStart) &&
      this.getAttribute("token") &&
      !this.#mounted;
    if (!isDue()) return;
    // By default from the server, so that the screen and the models always match its templates.
    const assets = folder(this.getAttribute("assets") ?? this.getAttribute("endpoint"));
    this.#styles.href = `${assets}capture.css`;
    this.#content.replaceChildren(this.#placeholder);
    const module = await loadModule(assets).catch((error) =>
      this.#emit("error", { code: "load-failed", detail: String(error) }),
    );
    this.#placeholder.remove();
    if (!module || !isDue()) return;
    this.#mounted = new module.Mounted(
      this.#content,
      assets,
      this.getAttribute("backend"),
      this.#emit.bind(this),
    );
    this.#configure();
    this.#begin(this.#wantsStart);
    this.#wantsStart = false;
  }

  /** @param {boolean} start */
  #begin(start) {
    const token = this.getAttribute("token");
    const endpoint = folder(this.getAttribute("endpoint"));
    start ||= this.hasAttribute("autostart");
    if (!token) this.stop();
    else if (this.hasAttribute("kiosk")) this.#mounted?.beginKiosk(endpoint, token);
    else this.#mounted?.begin(endpoint, token, this.getAttribute("plan"), start);
  }

  #configure() {
    this.#mounted?.setFeedback(this.hasAttribute("feedback"));
    this.#mounted?.translate(
      this.closest("[lang]")?.getAttribute("lang") ?? navigator.language,
      this.#texts,
    );
  }

  /** @param {string} name @param {unknown} detail */
  #emit(name, detail) {
    // Later, so that a listener may call back into the element, or remove it.
    queueMicrotask(() => {
      this.dispatchEvent(
        new CustomEvent(`hoverprint-${name}`, { detail, bubbles: true, composed: true }),
      );
    });
  }
}

if (globalThis.customElements && !customElements.get("hoverprint-capture")) {
  customElements.define("hoverprint-capture", HoverprintCapture);
}
