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

/** dist/ under a sub-path, with no special headers, as any static host serves it. */
export async function staticHost() {
  const site = await listen(async (request, response) => {
    const { pathname } = new URL(request.url, "http://host");
    const file = /^\/some\/path\/(.*)/.exec(pathname)?.[1].replace(/^$/, "index.html");
    const body = file && (await readFile(join(ROOT, "dist", file)).catch(() => null));
    if (body)
      response.writeHead(200, {
        "Content-Type": TYPES[extname(file)] ?? "application/octet-stream",
      });
    else response.writeHead(404);
    response.end(body ?? "");
  });
  return { ...site, url: `${site.url}/some/path/` };
}
