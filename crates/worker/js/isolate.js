// Installs the service worker. Where the host sends no isolation headers, the first visit reloads
// once to get them from it, and with them threads. Without it the page works on one thread.

if ("serviceWorker" in navigator) {
  if (!crossOriginIsolated && !navigator.serviceWorker.controller && window === top) {
    navigator.serviceWorker.oncontrollerchange = () => {
      location.reload();
    };
    // A visitor who has begun keeps their work, and gets threads on the next visit.
    for (const action of ["click", "keydown", "drop", "paste"]) {
      addEventListener(action, () => (navigator.serviceWorker.oncontrollerchange = null), { once: true });
    }
  }
  navigator.serviceWorker.register("service-worker.js").catch((/** @type {unknown} */ error) => {
    console.info("No service worker, so no offline use:", error);
  });
}
