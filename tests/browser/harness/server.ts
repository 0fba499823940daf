import { once } from "node:events";
import { createReadStream, statSync } from "node:fs";
import { createServer, type IncomingMessage, type ServerResponse } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { pipeline } from "node:stream";

export const MEDIA_TYPES: Record<string, string | undefined> = {
  ".css": "text/css",
  ".html": "text/html; charset=utf-8",
  ".jpg": "image/jpeg",
  ".js": "text/javascript",
  ".json": "application/json",
  ".png": "image/png",
  ".svg": "image/svg+xml",
  ".wasm": "application/wasm",
};

/** Answers a request in the server's place and returns true, or leaves it and returns false. */
export type Fault = (request: IncomingMessage, response: ServerResponse) => boolean;

/** A static host on this machine, with byte ranges. */
export class Server {
  readonly requests: IncomingMessage[] = [];
  fault: Fault = () => false;
  private readonly server = createServer((request, response) => {
    this.answer(request, response);
  });

  constructor(
    /** From a URL's path to a file's. */
    private readonly locate: (pathname: string) => string | undefined,
    private readonly headers: Record<string, string>,
  ) {}

  async start(): Promise<this> {
    await once(this.server.listen(0, "127.0.0.1"), "listening");
    this.origin = `http://127.0.0.1:${(this.server.address() as AddressInfo).port}`;
    return this;
  }

  origin = "";

  /** From now on the host cannot be reached. */
  stop(): void {
    this.server.close();
    this.server.closeAllConnections();
  }

  private answer(request: IncomingMessage, response: ServerResponse): void {
    this.requests.push(request);
    for (const [name, value] of Object.entries(this.headers)) response.setHeader(name, value);
    if (this.fault(request, response)) return;

    const file = this.locate(new URL(request.url ?? "", this.origin).pathname);
    const stats = file === undefined ? undefined : statSync(file, { throwIfNoEntry: false });
    if (file === undefined || !stats?.isFile()) {
      response.writeHead(404).end("Not found");
      return;
    }
    const range = /^bytes=(\d+)-(\d+)$/.exec(request.headers.range ?? "");
    const start = Number(range?.[1] ?? 0);
    const end = Math.min(Number(range?.[2] ?? Infinity), stats.size - 1);
    if (range) response.setHeader("Content-Range", `bytes ${start}-${end}/${stats.size}`);
    response.writeHead(range ? 206 : 200, {
      // A fault may have set it.
      "Content-Type":
        response.getHeader("Content-Type") ?? MEDIA_TYPES[path.extname(file)] ?? "application/octet-stream",
      "Content-Length": end + 1 - start,
    });
    pipeline(createReadStream(file, { start, end: Math.max(end, 0), highWaterMark: 1 << 20 }), response, () => {
      // The browser may hang up at any time.
    });
  }
}
