// Keeps the static demo working offline. A build is cached whole, checked against its hashes, or
// not at all, and takes over only when no page uses the one before: old and new files never mix.
const scope = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const PREFIX = `hoverprint ${scope.registration.scope} `;
const CACHE = PREFIX + BUILD.version;

async function store() {
  const requests = BUILD.files.map(
    ([path, integrity]) => new Request(path, { integrity, cache: "no-cache" }),
  );
  await (await caches.open(CACHE)).addAll(requests);
}

async function dropOlderBuilds() {
  const older = (await caches.keys()).filter((name) => name.startsWith(PREFIX) && name !== CACHE);
  await Promise.all(older.map((name) => caches.delete(name)));
}

/** @param {Request} request */
async function answer(request) {
  const isPage = [scope.registration.scope, `${scope.registration.scope}index.html`].includes(
    request.url.split(/[?#]/)[0],
  );
  const stored = await (await caches.open(CACHE)).match(isPage ? "index.html" : request);
  // Some hosts redirect index.html to its folder, and a page may not be a redirected response.
  return stored?.redirected ? new Response(stored.body, stored) : (stored ?? fetch(request));
}

scope.addEventListener("install", (event) => event.waitUntil(store()));
scope.addEventListener("activate", (event) => event.waitUntil(dropOlderBuilds()));
scope.addEventListener("fetch", (event) => event.respondWith(answer(event.request)));
