import type { IncomingMessage } from "node:http";

import { expect, test } from "./harness";
import { expectStatus, inModelDialog, openTiny } from "./pages/model";

/** The scorer's encoder is the smallest model with a pinned hash, and has nine pieces. */
function isForScorer(request: IncomingMessage): boolean {
  return request.url?.endsWith("all-MiniLM-L6-v2/resolve/main/model.safetensors") ?? false;
}

function firstByte(request: IncomingMessage): number {
  return Number(/\d+/.exec(request.headers.range ?? "")?.[0]);
}

test("a reload in mid-download keeps the pieces that have arrived", async ({ page, site }) => {
  const isLate = (request: IncomingMessage) => isForScorer(request) && firstByte(request) > 0;
  site.hub.fault = isLate;
  const explore = await openTiny(page, site);
  await explore.runButton.click();
  await explore.acceptDownload();
  await expect.poll(() => site.hub.requests.some(isLate), { timeout: 60_000 }).toBe(true);
  const unanswered = site.hub.requests.filter(isLate).map(firstByte)[0];

  await page.goto("about:blank");
  site.hub.fault = () => false;
  site.hub.requests.length = 0;
  await openTiny(page, site);
  await explore.describe({ download: true });
  expect(await explore.score()).toHaveLength(3);
  // The header, then on from where it was.
  expect(site.hub.requests.filter(isForScorer).map(firstByte).slice(0, 2)).toEqual([0, unanswered]);
});

test("two tabs at once share one download", async ({ page, site, context }) => {
  const tabs = [await openTiny(page, site), await openTiny(await context.newPage(), site)];
  const isFirst = (request: IncomingMessage) => request.url?.endsWith("tiny-model/resolve/main/config.json") ?? false;
  const held = new Promise<() => void>((resolve) => {
    site.hub.fault = (request, response) => {
      if (!isFirst(request)) return false;
      site.hub.fault = () => false;
      resolve(() => response.writeHead(302, { Location: request.url }).end());
      return true;
    };
  });
  await tabs[0].runButton.click();
  await tabs[0].acceptDownload();
  const letGo = await held;
  await tabs[1].runButton.click();
  await tabs[1].acceptDownload();
  await expect(tabs[1].page.getByText("Waiting for another tab")).toBeVisible();
  letGo();

  for (const tab of tabs) await tab.finished();
  expect(await tabs[1].text()).toBe(await tabs[0].text());
  expect(await tabs[1].score()).toEqual(await tabs[0].score());
  // One for the model, and one for the scorer.
  expect(site.hub.requests.filter((request) => request.url?.endsWith("tokenizer.json"))).toHaveLength(2);
});

test("with no room to store it, the model runs and the page says so", async ({ page, site, context }) => {
  const session = await context.newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: site.host.origin, quotaSize: 1000 });
  const explore = await openTiny(page, site);
  await explore.describe({ download: true });
  await expectStatus(explore, "could not be stored");
});

test("a damaged piece is replaced, and a deleted or evicted model is asked for again", async ({ page, site }) => {
  const explore = await openTiny(page, site);
  await explore.describe({ download: true });
  const text = await explore.text();
  const visitAgain = async (download: boolean) => {
    await page.goto("about:blank");
    await openTiny(page, site);
    await explore.describe({ download });
    expect(await explore.text()).toBe(text);
  };

  await page.evaluate(async () => {
    const cache = await caches.open("doubletake-model/fixtures--tiny-model-int8");
    const piece = await cache.match("/piece-00.safetensors");
    if (!piece) throw new Error("no piece is stored");
    const bytes = new Uint8Array(await piece.arrayBuffer());
    await cache.put("/piece-00.safetensors", new Response(bytes.fill(1, bytes.length / 2)));
  });
  await visitAgain(false);

  await inModelDialog(explore, async (dialog) => {
    const button = dialog.getByRole("button", { name: "Delete fixtures/tiny-model (int8)" });
    await button.click();
    await expect(button).toHaveCount(0);
  });
  await visitAgain(true);

  await page.evaluate(async () => Promise.all((await caches.keys()).map((name) => caches.delete(name))));
  await visitAgain(true);
});
