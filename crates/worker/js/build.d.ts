/** Written into the service worker by `cargo xtask build`. */
declare const BUILD: { version: string; engine: string; files: string[] };
