import { spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import path from "node:path";

import { chromium } from "@playwright/test";

import { Site } from "../harness/site";

const QUIET = ["--no-first-run", "--disable-background-networking", "--disable-component-update", "--disable-sync"];

/**
 * The most memory that the tab's process, workers included, has resident during a first visit: it
 * downloads both models, captions and scores a gallery picture, then captions `photo`. Only Linux tells.
 *
 * The page drives itself here, because under Playwright the tab also keeps copies of its downloads.
 */
export async function peakMegabytes(parameters: Record<string, string>, photo: Buffer): Promise<number | null> {
  if (process.platform !== "linux") return null;
  const site = await new Site(true).start();
  const finished = new Promise<void>((resolve) => {
    site.host.fault = ({ url = "" }, response) => {
      if (url.endsWith("/isolate.js")) {
        response.writeHead(200, { "Content-Type": "text/javascript" }).end(`(${firstVisit.toString()})()`);
      }
      if (url.endsWith("/photo")) response.end(photo);
      if (url.endsWith("/finished")) resolve();
      return response.headersSent;
    };
  });
  const profile = mkdtempSync(path.join(tmpdir(), "doubletake-"));
  const sandbox = process.getuid?.() === 0 ? ["--no-sandbox"] : [];
  const url = site.url({ device: "cpu", ...parameters }, "#/explore?load=1");
  const options = ["--headless", "--remote-debugging-port=0", "--disable-quic", `--user-data-dir=${profile}`];
  const browser = spawn(process.env.CHROME ?? chromium.executablePath(), [...options, ...QUIET, ...sandbox, url], {
    stdio: ["ignore", "ignore", "pipe"],
  });
  browser.stderr.resume();
  try {
    await finished;
    return Math.max(...readdirSync("/proc").map((id) => rendererPeak(id, profile))) / 1e6;
  } finally {
    browser.kill();
    // Its helper processes share this pipe, so it closes when the last of them has left the profile.
    await once(browser, "close");
    site.stop();
    rmSync(profile, { recursive: true, maxRetries: 10 });
  }
}

/** In bytes, and 0 for any other process. */
function rendererPeak(id: string, profile: string): number {
  try {
    const command = readFileSync(`/proc/${id}/cmdline`, "utf8");
    if (!command.includes("--type=renderer") || !command.includes(profile)) return 0;
    return Number(/VmHWM:\s*(\d+)/.exec(readFileSync(`/proc/${id}/status`, "utf8"))?.[1]) * 1024;
  } catch {
    return 0;
  }
}

/** Runs in the page. */
async function firstVisit(): Promise<void> {
  const find = async (selector: string) => {
    for (;;) {
      const found = document.querySelector<HTMLElement>(selector);
      if (found) return found;
      await new Promise((resolve) => setTimeout(resolve, 50));
    }
  };
  const run = async () => {
    await find(".answer[aria-busy=true]");
    await find(".answer[aria-busy=false]");
  };
  (await find("dialog[open] button.primary")).click();
  await find(".device.ready");
  (await find("[aria-label=Gallery] button[aria-pressed=false]")).click();
  await run();
  const dataTransfer = new DataTransfer();
  dataTransfer.items.add(new File([await (await fetch("photo")).blob()], "photo"));
  document.body.dispatchEvent(new DragEvent("drop", { bubbles: true, cancelable: true, dataTransfer }));
  await run();
  await fetch("finished");
}
