// Adds the headers that threads need on hosts that cannot, and keeps the site for offline use.
// The build puts `BUILD` above this line.

const worker = /** @type {ServiceWorkerGlobalScope} */ (/** @type {unknown} */ (self));
const site = worker.registration.scope;
// Several sites may share an origin.
const cachePrefix = `doubletake-site ${site} `;
const cacheName = cachePrefix + BUILD.version;

/** @type {Promise<void> | undefined} */
let filling;

/** Stores the page's files that are not stored yet. It fails quietly, and is tried again later. */
async function fill() {
  const cache = await caches.open(cacheName);
  for (const file of BUILD.files) {
    if (!(await cache.match(file))) await cache.add(new Request(file, { cache: "no-cache" }));
  }
  for (const name of await caches.keys()) {
    if (name.startsWith(cachePrefix) && name !== cacheName) await caches.delete(name);
  }
}

/**
 * The network comes first, so that a release shows at once.
 * @param {FetchEvent} event
 */
async function fetchOrRecall(event) {
  const url = new URL(event.request.url);
  const key = url.origin + url.pathname.replace(/\/$/, "/index.html");
  let response;
  try {
    response = await fetch(event.request);
  } catch (error) {
    const kept = await caches.match(key);
    if (kept) return kept;
    throw error;
  }
  if (response.status === 200) event.waitUntil(keep(key, response.clone()).catch(ignore));
  return response;
}

/**
 * @param {string} key
 * @param {Response} response
 */
async function keep(key, response) {
  const cache = await caches.open(cacheName);
  if (await cache.match(key)) void response.body?.cancel();
  else await cache.put(key, response);
  await (filling ??= fill());
}

/** @param {Response} response */
function isolated(response) {
  if (response.type === "opaqueredirect") return response;
  const headers = new Headers(response.headers);
  headers.set("Cross-Origin-Opener-Policy", "same-origin");
  headers.set("Cross-Origin-Embedder-Policy", "require-corp");
  return new Response(response.body, { status: response.status, statusText: response.statusText, headers });
}

/** Storage may be full or forbidden, and the site works without it. */
function ignore() {
  filling = undefined;
}

worker.addEventListener("install", () => void worker.skipWaiting());

worker.addEventListener("activate", (event) => {
  event.waitUntil(worker.clients.claim());
  // Requests wait for activation, so it does not wait for this.
  (filling ??= fill()).catch(ignore);
});

worker.addEventListener("fetch", (event) => {
  const { method, url } = event.request;
  // The engine stores models itself.
  if (method === "GET" && url.startsWith(site) && !url.startsWith(`${site}models/`)) {
    event.respondWith(fetchOrRecall(event).then(isolated));
  }
});
