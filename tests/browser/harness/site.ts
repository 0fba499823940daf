import path from "node:path";

import { Server } from "./server";

export const ROOT = path.resolve(import.meta.dirname, "../../..");
export const DIST = path.resolve(ROOT, process.env.DOUBLETAKE_DIST ?? "dist");
export const FIXTURES = path.join(ROOT, "tests/fixtures");

export const REAL_MODEL = "SmolVLM-256M-Instruct";
/** Random weights in SmolVLM's form. It loads at once, and its words make phrases. */
export const TINY_MODEL = "fixtures/tiny-model";

/** The site is served below the origin's root, as on GitHub Pages. */
const SUB_PATH = "/some/path/";

/** A setting that `cargo xtask` passes to the tests. */
export function setting(name: string): string {
  const value = process.env[name];
  if (value === undefined) throw new Error(`${name} is not set: run the tests through cargo xtask`);
  return value;
}

/** The built site, and a stand-in for the model hub on another origin. */
export class Site {
  /** A folder to serve as the site's `models/`. */
  packed: string | undefined;
  readonly host: Server;
  readonly hub = new Server(locateOnHub, { "Access-Control-Allow-Origin": "*", "Access-Control-Expose-Headers": "*" });

  constructor(isolationHeaders: boolean) {
    const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };
    this.host = new Server((pathname) => this.locate(pathname), isolationHeaders ? headers : {});
  }

  async start(): Promise<this> {
    await Promise.all([this.host.start(), this.hub.start()]);
    return this;
  }

  stop(): void {
    this.host.stop();
    this.hub.stop();
  }

  /** The page's address, with parameters such as `model`, `device` and `threads`. */
  url(parameters: Record<string, string> = {}, fragment = ""): string {
    const query = new URLSearchParams({ hub: this.hub.origin, ...parameters });
    return `${this.host.origin}${SUB_PATH}?${query.toString()}${fragment}`;
  }

  private locate(pathname: string): string | undefined {
    if (!pathname.startsWith(SUB_PATH)) return undefined;
    const file = pathname.slice(SUB_PATH.length) || "index.html";
    if (!file.startsWith("models/")) return path.join(DIST, file);
    return this.packed && path.join(this.packed, file.slice("models/".length));
  }
}

function locateOnHub(pathname: string): string | undefined {
  const match = /^\/([^/]+)\/([^/]+)\/resolve\/main\/([^/]+)$/.exec(pathname);
  if (!match) return undefined;
  const [, owner, name, file] = match;
  return path.join(owner === "fixtures" ? FIXTURES : setting("DOUBLETAKE_TEST_MODELS"), name, file);
}
