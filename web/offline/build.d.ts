/** Put before the service worker by build.mjs. */
declare const BUILD: { version: string; files: [path: string, integrity: string][] };
