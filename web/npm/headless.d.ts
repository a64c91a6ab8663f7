/** Four bytes a pixel, as in an `ImageData`. */
export interface Pixels {
  width: number;
  height: number;
  data: Uint8Array | Uint8ClampedArray;
}

/** A file, or pixels. A browser also takes a bitmap, a canvas, an `<img>` or a `<video>`'s frame. */
export type Image = Uint8Array | Pixels | Exclude<ImageBitmapSource, ImageData>;

export interface Extraction {
  /** Biometric data, as the server and the command line read it. */
  template: Uint8Array<ArrayBuffer>;
  /** `position` is such as `right-index`, or `unknown`. `quality` runs from 0 to 100. */
  fingers: { position: string; quality: number }[];
  backend: "cpu" | "webgpu";
}

export interface Guidance {
  /** Such as `closer` or `hold-still`. */
  instruction: string;
  /** In the video's pixels. `angle` points to the tip, in radians clockwise from the x axis. */
  fingertips: { x: number; y: number; angle: number; width: number }[];
}

export interface CaptureOptions {
  plan?: "any" | "finger" | "right-hand" | "left-hand";
  /** Called for every frame that is looked at. */
  onGuidance?: (guidance: Guidance) => void;
  signal?: AbortSignal;
}

export interface Comparison {
  /** −10·log₁₀ of the false-match rate. */
  score: number;
  threshold: number;
  match: boolean;
}

/** What every method rejects with. */
export interface HoverprintError extends Error {
  /** Stable, such as `no-finger` or `camera-denied`. */
  code: string;
}

export interface Recogniser {
  /** By default the pixels tell a photo from a scanner print. */
  extract(image: Image, options?: { kind?: "photo" | "contact" }): Promise<Extraction>;
  /**
   * Watches a video until it has a good frame, for up to 30 s. A video with no source of its own
   * plays the camera meanwhile. Not in Node.
   */
  capture(video: HTMLVideoElement, options?: CaptureOptions): Promise<Extraction>;
  /** `falseMatchRate` is 0.0001 by default. */
  compare(a: Uint8Array, b: Uint8Array, options?: { falseMatchRate?: number }): Promise<Comparison>;
  /** Releases the camera, the worker and the networks. */
  close(): void;
}

export interface RecogniserOptions {
  /**
   * In a browser, the URL of a Hoverprint server or of a copy of this package's `dist/`; a bundled
   * page must give it. In Node, a folder that holds `models/`; by default the package's own.
   */
  assets?: string | URL;
  /** Node always uses the CPU. */
  backend?: "auto" | "cpu" | "webgpu";
  /** Hears how far the networks have loaded, from 0 to 1. Not in Node. */
  onProgress?: (loaded: number) => void;
}

export function createRecogniser(options?: RecogniserOptions): Promise<Recogniser>;
