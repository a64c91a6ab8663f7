// Web sites for tests, on loopback.
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { ROOT } from "./hoverprint.mjs";

const TYPES = {
  ".html": "text/html",
  ".js": "text/javascript",
  ".css": "text/css",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

export async function listen(handler) {
  const server = createServer(handler).listen(0, "127.0.0.1");
  await once(server, "listening");
  const stop = () => (server.close(), server.closeAllConnections());
  return { url: `http://127.0.0.1:${server.address().port}`, stop };
}

/**
 * dist/ under a sub-path, as any static host serves it: with no special `headers` by default.
 * `replaced` maps a file's name to other content.
 */
export async function staticHost(headers = {}) {
  const replaced = new Map();
  const site = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    const file = /^\/some\/path\/(.*)/.exec(pathname)?.[1].replace(/^$/, "index.html");
    const built = file && (await readFile(join(ROOT, "dist", file)).catch(() => null));
    const body = replaced.get(file) ?? built;
    const type = TYPES[extname(file ?? "")] ?? "application/octet-stream";
    response.writeHead(body ? 200 : 404, { ...headers, "Content-Type": type }).end(body ?? "");
  });
  return { ...site, replaced, url: `${site.url}/some/path/` };
}
