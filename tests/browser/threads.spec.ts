import type { Page } from "@playwright/test";

import { expect, test } from "./harness";
import { lastCall, recordCalls } from "./harness/timeline";
import { expectStatus, openTiny } from "./pages/model";

function helpers(page: Page): number {
  return page.workers().filter((worker) => worker.url().includes("role=helper")).length;
}

test("the number of threads changes no figure", async ({ page, site }) => {
  await recordCalls(page);
  const runs = [];
  for (const threads of [1, 3]) {
    const explore = await openTiny(page, site, { threads: String(threads) });
    await explore.describe({ download: threads === 1 });
    expect(helpers(page)).toBe(threads - 1);
    runs.push((await lastCall(page, "Caption")).tokens.map(({ id, entropy }) => [id, entropy]));
  }
  expect(runs[0]).toHaveLength(16);
  expect(runs[1]).toEqual(runs[0]);
});

test.describe("on a host that sends no isolation headers", () => {
  test.use({ isolationHeaders: false });

  test("the service worker gives the page its threads", async ({ page, site }) => {
    await page.goto(site.url({}, "#/learn"));
    await page.waitForFunction(() => crossOriginIsolated);
    expect(new URL(page.url()).hash).toContain("#/learn");

    const explore = await openTiny(page, site, { threads: "2" });
    await explore.describe({ download: true });
    await expectStatus(explore, "on 2 threads");
    expect(helpers(page)).toBe(1);
  });

  test.describe("and without service workers", () => {
    test.use({ serviceWorkers: "block" });

    test("the page works on one thread", async ({ page, site }) => {
      const explore = await openTiny(page, site, { threads: "2" });
      await explore.describe({ download: true });
      expect(await page.evaluate(() => crossOriginIsolated)).toBe(false);
      await expectStatus(explore, "on 1 thread.");
      await expect(explore.tokens).toHaveCount(16);
    });
  });
});
