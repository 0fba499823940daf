import { once } from "node:events";
import { readFileSync } from "node:fs";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import path from "node:path";
import { setTimeout } from "node:timers/promises";
import { gzipSync } from "node:zlib";

import { expect, type Page } from "@playwright/test";

import { withBrowser } from "../harness/browser";
import { MEDIA_TYPES } from "../harness/server";
import { DIST, type Site } from "../harness/site";
import { Explore } from "../pages/explore";
import { long } from "../pages/script";

const BYTES_PER_MS = 10e6 / 8 / 1000;
const ROUND_TRIP_MS = 40;
const PACKET = 8192;
/** No file changes during a visit. */
const TAG = '"1"';
const VISITS = 5;

function median(values: number[]): number {
  return values.sort((a, b) => a - b)[values.length >> 1];
}

/**
 * A static host like GitHub Pages at the end of one slow line: it gzips text and WebAssembly, lets
 * files be cached, and sends no isolation headers. The service worker's requests share the line.
 */
async function slowHost() {
  const zipped = new Map<string, Buffer>();
  let freeAt = 0;
  const server = createServer((request, response) => {
    const file = new URL(request.url ?? "", "http://host").pathname.replace(/\/$/, "/index.html");
    const isZipped = /\.(css|html|js|json|md|svg|wasm)$/.test(file);
    const stored = readFileSync(path.join(DIST, file));
    if (isZipped && !zipped.has(file)) zipped.set(file, gzipSync(stored));
    const isKnown = request.headers["if-none-match"] === TAG;
    const body = isKnown ? Buffer.alloc(0) : (zipped.get(file) ?? stored);
    response.statusCode = isKnown ? 304 : 200;
    response.setHeader("ETag", TAG);
    response.setHeader("Content-Type", MEDIA_TYPES[path.extname(file)] ?? "application/octet-stream");
    response.setHeader("Cache-Control", "max-age=600");
    if (isZipped) response.setHeader("Content-Encoding", "gzip");
    void setTimeout(ROUND_TRIP_MS).then(async () => {
      for (let at = 0; at < body.length && !response.destroyed; at += PACKET) {
        const packet = body.subarray(at, at + PACKET);
        freeAt = Math.max(freeAt, performance.now()) + packet.length / BYTES_PER_MS;
        await setTimeout(Math.max(0, freeAt - performance.now()));
        response.write(packet);
      }
      response.end();
    });
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  return { server, url: `http://127.0.0.1:${String((server.address() as AddressInfo).port)}/` };
}

/** From asking for the page in a new profile to its picture and first token, after any reload. */
export async function firstScreenSeconds(): Promise<number> {
  const { server, url } = await slowHost();
  const seconds = [];
  for (let visit = 0; visit < VISITS; visit++) {
    const time = await withBrowser({}, async (context) => {
      const page = context.pages()[0];
      await page.addInitScript(() => {
        const look = () => {
          const picture = document.querySelector<HTMLImageElement>(".picture img");
          if (picture?.complete && document.querySelector(".token")) sessionStorage.shown = Date.now();
          else requestAnimationFrame(look);
        };
        look();
      });
      // The browser's own start is no part of a visit.
      await setTimeout(1500);
      const start = Date.now();
      await page.goto(url, { waitUntil: "commit" });
      await setTimeout(4000);
      await expect(page.locator(".token").first()).toBeVisible();
      return (await page.evaluate(() => Number(sessionStorage.shown))) - start;
    });
    seconds.push(time / 1000);
  }
  server.close();
  return median(seconds);
}

/** Drags the playhead over a long run and back, two seconds each way. Gives the times of the frames. */
export function scrubMilliseconds(site: Site) {
  // The service worker would be storing the site meanwhile, as it does only on a first visit.
  return withBrowser({ serviceWorkers: "block" }, (context) => scrub(context.pages()[0], site));
}

async function scrub(page: Page, site: Site) {
  const explore = await Explore.open(page, site);
  await explore.upload(long().file());
  await expect(explore.rewinds).toHaveCount(50);
  const frames = await explore.playhead.evaluate(async (slider: HTMLInputElement) => {
    const frames = [];
    for (let step = -120; step <= 120; step++) {
      const start = performance.now();
      slider.value = String((Number(slider.max) * Math.abs(step)) / 120);
      slider.dispatchEvent(new Event("input", { bubbles: true }));
      await new Promise(requestAnimationFrame);
      frames.push(performance.now() - start);
    }
    return frames.sort((a, b) => a - b);
  });
  return { median: median(frames), worst_twentieth: frames[Math.floor(0.95 * frames.length)] };
}
