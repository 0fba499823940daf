import { readdirSync, readFileSync } from "node:fs";

import { Site } from "../harness/site";
import { unattended, type Visitor } from "../harness/unattended";

/**
 * The most memory that the tab's process, workers included, has resident during a first visit: it
 * downloads both models, captions and scores a gallery picture, then captions `photo`. Only Linux tells.
 */
export async function peakMegabytes(
  parameters: Record<string, string>,
  photo: Buffer,
  script = firstVisit,
): Promise<number | null> {
  if (process.platform !== "linux") return null;
  const site = await new Site(true).start();
  const url = site.url({ device: "cpu", ...parameters }, "#/explore?load=1");
  let peak = NaN;
  const inspect = (profile: string) => {
    peak = Math.max(...readdirSync("/proc").map((id) => rendererPeak(id, profile))) / 1e6;
  };
  await unattended("Chromium", site, { url, photo, script, inspect }).finally(() => {
    site.stop();
  });
  return peak;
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

async function firstVisit({ click, dropPhoto, download, run }: Visitor): Promise<void> {
  await download();
  await click("[aria-label=Gallery] button[aria-pressed=false]");
  await run();
  await dropPhoto();
  await run();
}

/** Loads the model anew five times, as a change of model or device does. */
export async function fiveReloads({ find, click, download }: Visitor): Promise<void> {
  await download();
  for (let count = 0; count < 5; count++) {
    await click(".device");
    await click("dialog[open] button", "Load again");
    await find(".device:not(.ready)");
    await find(".device.ready");
  }
}
