import type { Page } from "@playwright/test";

import { expect, test } from "./harness";
import { calls, recordCalls } from "./harness/timeline";
import type { Explore } from "./pages/explore";
import { openTiny, setBudget } from "./pages/model";

/** Runs in the page or a worker. Starting a module again gives the instance that is running. */
async function wasmBytes(): Promise<number> {
  const glue = "document" in self ? document.querySelector<HTMLElement>("[data-glue]")?.dataset.glue : "cpu.js";
  const module = (await import(new URL(glue ?? "", location.href).href)) as {
    default: () => Promise<{ memory: WebAssembly.Memory }>;
  };
  return (await module.default()).memory.buffer.byteLength;
}

async function held(page: Page) {
  const session = await page.context().newCDPSession(page);
  await session.send("HeapProfiler.collectGarbage");
  const { nodes, jsEventListeners } = await session.send("Memory.getDOMCounters");
  const engines = page.workers().filter((worker) => worker.url().includes("role=engine"));
  const sizes = await Promise.all(engines.map((worker) => worker.evaluate(wasmBytes)));
  return {
    workers: page.workers().length,
    workerBytes: sizes.reduce((sum, bytes) => sum + bytes),
    pageBytes: (await page.evaluate(wasmBytes)) + (await session.send("Runtime.getHeapUsage")).usedSize,
    nodes,
    listeners: jsEventListeners,
  };
}

/** Starts a run, and stops it as soon as it can be stopped. */
async function cancelledRun(explore: Explore): Promise<void> {
  await explore.runButton.evaluate(async (button: HTMLElement) => {
    button.click();
    while (button.textContent !== "Stop") await new Promise((resolve) => setTimeout(resolve));
    button.click();
  });
  await explore.idle();
}

async function switchTo(explore: Explore, precision: string): Promise<void> {
  await explore.device.click();
  await explore.page.getByRole("radio", { name: precision }).check();
  await explore.button("Load again with these").click();
}

test("memory is flat over 50 runs with cancels and changes of model", async ({ page, site }) => {
  await recordCalls(page);
  const explore = await openTiny(page, site, { threads: "2" });
  await setBudget(explore, 32);
  await explore.describe({ download: true });
  const round = async (runs: number, download = false) => {
    await switchTo(explore, "f32");
    if (download) await explore.acceptDownload();
    await expect(explore.device).toHaveText("CPU");
    await cancelledRun(explore);
    await switchTo(explore, "int8");
    await expect(explore.device).toHaveText("CPU");
    for (let run = 2; run <= runs; run++) {
      if (run % 3 === 0) await cancelledRun(explore);
      else await explore.starting(() => explore.runButton.click()).then(() => explore.idle());
    }
    await explore.finished();
  };

  await round(5, true);
  await expect.poll(() => page.workers().length).toBe(3);
  const early = await held(page);
  for (const runs of [5, 5, 35]) await round(runs);
  const late = await held(page);
  expect((await calls(page, "Caption")).length).toBeGreaterThanOrEqual(50);
  expect(late.workers).toBe(early.workers);
  expect(late.workerBytes - early.workerBytes).toBeLessThan(2e6);
  expect(late.pageBytes - early.pageBytes).toBeLessThan(2e6);
  expect(late.nodes - early.nodes).toBeLessThan(100);
  expect(late.listeners - early.listeners).toBeLessThan(40);
});
