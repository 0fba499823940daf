import { readFile } from "node:fs/promises";

import { expect, type Locator, type Page } from "@playwright/test";

import type { Site } from "../harness";

export interface NamedFile {
  name: string;
  mimeType: string;
  buffer: Buffer;
}

/** The instrument, as Explore and Learn show it. */
export class Explore {
  readonly answer: Locator;
  readonly origin: Locator;
  readonly transcript: Locator;
  readonly tokens: Locator;
  readonly rewinds: Locator;
  readonly narration: Locator;
  readonly playhead: Locator;
  readonly inspector: Locator;
  readonly scoring: Locator;
  readonly notice: Locator;
  readonly device: Locator;
  readonly consent: Locator;
  readonly runButton: Locator;

  constructor(readonly page: Page) {
    this.answer = page.getByRole("region", { name: "The run" });
    this.origin = page.locator(".origin");
    this.transcript = page.locator(".transcript");
    this.tokens = this.transcript.locator(".token.kept");
    this.rewinds = this.transcript.locator(".why", { hasText: "attempt" });
    this.narration = page.locator(".narration");
    this.playhead = page.getByRole("slider", { name: "Playhead" });
    this.inspector = page.getByRole("region", { name: "The selected token" });
    this.scoring = page.getByRole("region", { name: "HalFscore" });
    this.notice = page.getByRole("alert");
    this.device = page.locator(".device");
    this.consent = page.getByRole("dialog", { name: "Download the model?" });
    this.runButton = page.locator("button.run");
  }

  /** `parameters` are those of {@link Site.url}. */
  static async open(page: Page, site: Site, parameters: Record<string, string> = {}, fragment = ""): Promise<Explore> {
    await page.goto(site.url(parameters, fragment));
    const explore = new Explore(page);
    await expect(explore.answer).toBeVisible();
    return explore;
  }

  button(name: string): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  /** With a model loaded, this also starts a run. */
  async pick(title: string): Promise<void> {
    await this.page.getByRole("group", { name: "Gallery" }).getByRole("button", { name: title }).click();
  }

  /** A picture starts a run, or the question about the download. */
  async upload(file: string | NamedFile): Promise<void> {
    await this.page.getByLabel("Open a picture or run").setInputFiles(file);
  }

  /** Drops or pastes a file on the page. */
  async hand(how: "drop" | "paste", { name, mimeType, buffer }: NamedFile): Promise<void> {
    await this.page.evaluate(
      ({ how, name, type, bytes }) => {
        const data = new DataTransfer();
        data.items.add(new File([new Uint8Array(bytes)], name, { type }));
        const options = { bubbles: true, cancelable: true, dataTransfer: data, clipboardData: data };
        document.body.dispatchEvent(how === "drop" ? new DragEvent(how, options) : new ClipboardEvent(how, options));
      },
      { how, name, type: mimeType, bytes: [...buffer] },
    );
  }

  async setMethod(name: string): Promise<void> {
    await this.page.getByLabel("Method", { exact: true }).selectOption(name);
    await this.idle();
  }

  /** Any τ in hundredths, whether or not the controls snap to recordings. */
  async setTau(tau: number): Promise<void> {
    const line = this.page.getByRole("slider", { name: "Preview τ" });
    const hundredths = Math.round(tau * 100);
    await line.press("Home");
    for (let step = 0; step < Math.floor(hundredths / 10); step++) await line.press("PageUp");
    for (let step = 0; step < hundredths % 10; step++) await line.press("ArrowUp");
  }

  /** Sets a field under "More settings", such as "Token budget" or "Seed". */
  async setMore(label: string, value: number | boolean): Promise<void> {
    const field = this.page.getByLabel(label, { exact: true });
    if (!(await field.isVisible())) await this.page.getByText("More settings").click();
    await (typeof value === "boolean" ? field.setChecked(value) : field.fill(String(value)));
  }

  async acceptDownload(): Promise<void> {
    await this.consent.getByRole("button", { name: "Download" }).click();
  }

  /** Runs the model to the end. With `download`, it expects to be asked first, and agrees. */
  async describe({ download = false, timeout = 200_000 } = {}): Promise<void> {
    await this.starting(async () => {
      await this.runButton.click();
      if (download) await this.acceptDownload();
    }, timeout);
    await this.finished(timeout);
  }

  /** Does `action`, and waits until the engine is at work for it. */
  async starting(action: () => Promise<void>, timeout = 200_000): Promise<void> {
    // Watching from within the page catches even a run that is over between two polls.
    await this.answer.evaluate((answer: HTMLElement) => {
      delete answer.dataset.started;
      new MutationObserver(() => (answer.dataset.started = "")).observe(answer, { attributeFilter: ["aria-busy"] });
    });
    await action();
    await expect(this.answer).toHaveAttribute("data-started", { timeout });
  }

  /** Waits for a live run and its score, and moves the playhead to the end. */
  async finished(timeout = 200_000): Promise<void> {
    await expect(this.origin).toHaveText("Live on this device", { timeout });
    await this.idle(timeout);
    await this.button("To the end").click();
    await expect(this.narration).toContainText("kept in");
  }

  async idle(timeout?: number): Promise<void> {
    await expect(this.answer).toHaveAttribute("aria-busy", "false", { timeout });
  }

  /** The kept text at the playhead. */
  async text(): Promise<string> {
    return this.transcript.evaluate((transcript) => {
      const copy = transcript.cloneNode(true) as Element;
      for (const aside of copy.querySelectorAll(".gone, .mark")) aside.remove();
      return copy.textContent
        .replace(/ +/g, " ")
        .replace(/ ([.,])/g, "$1")
        .trim();
    });
  }

  /** Precision, recall and F, out of 100. */
  async score(): Promise<number[]> {
    const figures = this.scoring.locator(".figures .value");
    await expect(figures).toHaveCount(3);
    return (await figures.allTextContents()).map(Number);
  }

  async link(): Promise<string> {
    return this.sharing((dialog) => dialog.getByRole("textbox", { name: "Link" }).inputValue());
  }

  async save(button: "Save run file" | "Save SVG" | "Save PNG"): Promise<NamedFile> {
    return this.sharing(async () => {
      const [download] = await Promise.all([this.page.waitForEvent("download"), this.button(button).click()]);
      const buffer = await readFile(await download.path());
      return { name: download.suggestedFilename(), mimeType: "application/octet-stream", buffer };
    });
  }

  async sharing<T>(body: (dialog: Locator) => Promise<T>): Promise<T> {
    await this.button("Share").click();
    const dialog = this.page.getByRole("dialog", { name: "Share this run" });
    const result = await body(dialog);
    await dialog.getByRole("button", { name: "Close" }).click();
    return result;
  }
}
