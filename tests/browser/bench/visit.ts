import { gzipSync } from "node:zlib";

import { expect, type Page } from "@playwright/test";

import type { Site } from "../harness";
import { type Call, lastCall } from "../harness/timeline";
import { Explore, type NamedFile } from "../pages/explore";
import { setBudget } from "../pages/model";

export interface RunFigures {
  first_token_s: number;
  tokens_per_s: number;
  seconds: number;
  tokens: number;
}

/** The page on the CPU, driven as a visitor would and timed at its worker's messages. */
export class Visit {
  private constructor(private readonly explore: Explore) {}

  /** Opens the page afresh and loads the model. With `download`, it expects to be asked first. */
  static async open(page: Page, site: Site, parameters: Record<string, string>, download = false): Promise<Visit> {
    await page.goto("about:blank");
    const explore = await Explore.open(page, site, { device: "cpu", ...parameters }, "#/explore?load=1");
    if (download) await explore.acceptDownload();
    await expect(explore.device).toHaveText("CPU", { timeout: 600_000 });
    return new Visit(explore);
  }

  /** From the start of the worker to a model that is ready. */
  async loadSeconds(): Promise<number> {
    const { spawned, done = NaN } = await lastCall(this.explore.page, "Load");
    return done - spawned;
  }

  /** How long the last upload took to become the model's picture. */
  async prepareSeconds(): Promise<number> {
    const { spawned, done = NaN } = await lastCall(this.explore.page, "Prepare");
    return done - spawned;
  }

  async use(method: string, tokens: number): Promise<void> {
    await this.explore.setMethod(method);
    await setBudget(this.explore, tokens);
  }

  upload(file: NamedFile): Promise<RunFigures> {
    return this.time(() => this.explore.upload(file));
  }

  pick(title: string): Promise<RunFigures> {
    return this.time(() => this.explore.pick(title));
  }

  again(): Promise<RunFigures> {
    return this.time(() => this.explore.runButton.click());
  }

  private async time(start: () => Promise<void>): Promise<RunFigures> {
    const { page } = this.explore;
    await this.explore.idle(600_000);
    const before = await page.evaluate(() => window.calls.length);
    await start();
    // Rare polls, so that the waiting takes no time from the engine.
    const isDone = (from: number) => window.calls.slice(from).some((call) => call.name === "Caption" && call.done);
    await page.waitForFunction(isDone, before, { polling: 500, timeout: 600_000 });
    await this.explore.finished();
    return figuresOf(await lastCall(page, "Caption"));
  }
}

function figuresOf({ sent, done = NaN, tokens }: Call): RunFigures {
  const [first, last] = [tokens[0].at, tokens[tokens.length - 1].at];
  const tokens_per_s = (tokens.length - 1) / (last - first);
  return { first_token_s: first - sent, tokens_per_s, seconds: done - sent, tokens: tokens.length };
}

/** All that the first screen fetches but for pictures, gzipped. */
export async function pageKilobytes(page: Page, site: Site): Promise<number> {
  const urls = new Set<string>();
  page.on("request", (request) => {
    if (request.resourceType() !== "image" && !request.serviceWorker()) urls.add(request.url());
  });
  await page.goto(site.url(), { waitUntil: "networkidle" });
  page.removeAllListeners("request");
  let bytes = 0;
  for (const url of urls) bytes += gzipSync(await (await page.request.get(url)).body()).length;
  return bytes / 1000;
}
