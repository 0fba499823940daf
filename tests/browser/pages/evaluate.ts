import { readFile } from "node:fs/promises";

import type { Locator, Page } from "@playwright/test";

import { expect, type Site, TINY_MODEL } from "../harness";

export interface Given {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

export function textFile(name: string, text: string): Given {
  return { name, mimeType: "text/plain", buffer: Buffer.from(text) };
}

export function jsonLines(name: string, records: object[]): Given {
  return textFile(name, records.map((record) => JSON.stringify(record)).join("\n"));
}

/** The Evaluate view, with the tiny model on the CPU. */
export class EvaluatePage {
  readonly notice: Locator;
  readonly halfScore: Locator;
  readonly leaderboard: Locator;
  /** The leaderboard's rows, best first. */
  readonly ranks: Locator;
  readonly run: Locator;

  constructor(
    readonly page: Page,
    private readonly site: Site,
  ) {
    this.notice = page.getByRole("alert");
    this.halfScore = page.getByRole("region", { name: "HalFscore" });
    this.leaderboard = page.getByRole("region", { name: "Leaderboard" });
    this.ranks = this.leaderboard.locator(".ranks > li");
    this.run = page.getByRole("region", { name: "Run", exact: true });
  }

  async open(tab: "" | "/files" | "/run", parameters: Record<string, string> = {}): Promise<this> {
    await this.page.goto(this.site.url({ model: TINY_MODEL, device: "cpu", ...parameters }, `#/evaluate${tab}`));
    return this;
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** Presses a button that needs a download, and agrees to it. */
  async pressAndDownload(name: string): Promise<void> {
    await this.button(name).click();
    await this.button("Download").click({ timeout: 20_000 });
  }

  /** For a download that may or may not have ended before a reload. */
  async agreeWheneverAsked(): Promise<void> {
    await this.page.addLocatorHandler(this.button("Download"), (button) => button.click());
  }

  /** Changes one of the run's methods. The tiny model has no verifier, so it cannot rewind. */
  async setMethod(index: number, method: string, tokens: number): Promise<void> {
    const system = this.page.locator(".system-setup").nth(index);
    await system.locator("summary").first().click();
    await system.getByRole("combobox", { name: "Method" }).selectOption(method);
    await system.getByText("More settings").click();
    await system.getByRole("spinbutton", { name: "Token budget" }).fill(String(tokens));
  }

  async write(caption: string, reference: string): Promise<void> {
    await this.page.getByLabel("Caption to score").fill(caption);
    await this.page.getByLabel("Reference: what is really there").fill(reference);
  }

  slot(name: string): Locator {
    return this.page.getByRole("group", { name, exact: true });
  }

  async give(slot: string, ...files: Given[]): Promise<void> {
    await this.slot(slot).locator("input[type=file]").first().setInputFiles(files);
  }

  /** Drags files or folders from the disk onto a slot, as a file manager would. */
  async drop(slot: string, ...paths: string[]): Promise<void> {
    await this.slot(slot).scrollIntoViewIfNeeded();
    const box = await this.slot(slot).boundingBox();
    if (!box) throw new Error(`${slot} is not shown`);
    const session = await this.page.context().newCDPSession(this.page);
    const data = { items: [], files: paths, dragOperationsMask: 1 };
    for (const type of ["dragEnter", "dragOver", "drop"] as const) {
      await session.send("Input.dispatchDragEvent", { type, x: box.x + 20, y: box.y + 20, data });
    }
    await expect(this.slot(slot).getByRole("listitem").first()).toBeVisible();
  }

  /** The text of the file that a button saves. */
  async saved(button: string): Promise<string> {
    const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
    return readFile(await download.path(), "utf8");
  }
}
