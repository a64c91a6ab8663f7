export type Phase =
  | "idle"
  | "loading"
  | "consent"
  | "ready"
  | "live"
  | "paused"
  | "working"
  | "handoff"
  | "trouble"
  | "finished";

export interface HoverprintEventMap {
  "hoverprint-progress": CustomEvent<{ phase: Phase; instruction: string | null; loaded: number }>;
  "hoverprint-captured": CustomEvent<{ fingers: number; backend: "cpu" | "webgpu" }>;
  "hoverprint-retry": CustomEvent<{}>;
  /** A cue to redeem the session on your backend. It proves nothing by itself. */
  "hoverprint-result": CustomEvent<{ status: "done" | "failed" }>;
  "hoverprint-error": CustomEvent<{ code: string; detail: string }>;
}

export interface HoverprintAttributes {
  token?: string;
  endpoint?: string;
  assets?: string;
  plan?: "any" | "finger" | "right-hand" | "left-hand" | "thumbs" | "ten";
  backend?: "auto" | "cpu" | "webgpu";
  autostart?: boolean;
  feedback?: boolean;
  kiosk?: boolean;
}

export class HoverprintCapture extends HTMLElement {
  /** Replacements for the built-in texts, by key. */
  texts: Record<string, string>;
  /** Opens the camera, or resumes after `pause`. Consent is still asked for first. */
  start(): void;
  /** Releases the camera, and keeps the fingers captured so far. */
  pause(): void;
  /** Releases the camera, and forgets whatever has not been sent. */
  stop(): void;
}

declare global {
  interface HTMLElementTagNameMap {
    "hoverprint-capture": HoverprintCapture;
  }
  interface GlobalEventHandlersEventMap extends HoverprintEventMap {}
}
