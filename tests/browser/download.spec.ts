import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import type { IncomingMessage } from "node:http";
import path from "node:path";

import { expect, FIXTURES, test } from "./harness";
import { setting } from "./harness/site";
import type { Explore } from "./pages/explore";
import { expectStatus, inModelDialog, openTiny } from "./pages/model";

const WEIGHTS = readFileSync(path.join(FIXTURES, "tiny-model/model.safetensors"));

function isForWeights(request: IncomingMessage): boolean {
  return request.url?.endsWith("tiny-model/resolve/main/model.safetensors") ?? false;
}

async function startDownload(explore: Explore): Promise<void> {
  await explore.runButton.click();
  await explore.acceptDownload();
}

for (const [status, body, cause] of [
  [404, "Not found", "the server has no such file (HTTP 404)"],
  [503, "Down", "the server is not working (HTTP 503)"],
  [200, "<html>Sign in to use this network</html>", "this is no safetensors file"],
] as const) {
  test(`a download that fails says "${cause}", and Retry mends it`, async ({ page, site }) => {
    site.hub.fault = (request, response) => isForWeights(request) && Boolean(response.writeHead(status).end(body));
    const explore = await openTiny(page, site);
    await startDownload(explore);
    await expect(explore.notice).toContainText(cause);

    site.hub.fault = () => false;
    await explore.button("Retry").click();
    await expect(explore.device).toHaveText("CPU");
  });
}

test("a cut connection resumes at the same byte, and a busy server is waited for", async ({ page, site }) => {
  const ranges: (string | undefined)[] = [];
  site.hub.fault = (request, response) => {
    if (!isForWeights(request)) return false;
    ranges.push(request.headers.range);
    if (ranges.length === 1) {
      response.writeHead(206, { "Content-Length": 9000 }).write(WEIGHTS.subarray(0, 5000));
      setTimeout(() => response.destroy(), 1000);
    }
    if (ranges.length === 2) response.writeHead(429, { "Retry-After": "1" }).end();
    return ranges.length <= 2;
  };
  const explore = await openTiny(page, site);
  await explore.describe({ download: true });
  expect(ranges.slice(0, 3).map((range) => range?.split("-")[0])).toEqual(["bytes=0", "bytes=5000", "bytes=5000"]);
});

test("a silent download can be cancelled", async ({ page, site }) => {
  site.hub.fault = isForWeights;
  const explore = await openTiny(page, site);
  await startDownload(explore);
  await expect.poll(() => site.hub.requests.some(isForWeights)).toBe(true);
  await explore.button("Cancel").click();
  await expect(explore.device).toHaveText("No model");
  await expect(explore.notice).toHaveCount(0);
});

test("with no room to store it, the model runs and the page says so", async ({ page, site, context }) => {
  const session = await context.newCDPSession(page);
  await session.send("Storage.overrideQuotaForOrigin", { origin: site.host.origin, quotaSize: 1000 });
  const explore = await openTiny(page, site);
  await explore.describe({ download: true });
  await expectStatus(explore, "could not be stored");
});

test("a stored model is listed, and once deleted is asked for again", async ({ page, site }) => {
  const explore = await openTiny(page, site);
  await explore.describe({ download: true });
  await inModelDialog(explore, async (dialog) => {
    const button = dialog.getByRole("button", { name: "Delete fixtures/tiny-model (int8)" });
    await button.click();
    await expect(button).toHaveCount(0);
  });
  await page.reload();
  await explore.runButton.click();
  await expect(explore.consent).toContainText("tiny-model");
});

test("a site with packed models never contacts the hub", async ({ page, site }, info) => {
  site.packed = info.outputPath("models");
  const model = path.join(FIXTURES, "tiny-model");
  const env = { DOUBLETAKE_TEXT_ENCODER: path.join(setting("DOUBLETAKE_TEST_MODELS"), "all-MiniLM-L6-v2") };
  execFileSync(setting("DOUBLETAKE_CLI"), ["pack", "--with-scorer", "--model", model, "--out", site.packed], { env });

  const explore = await openTiny(page, site, { model: "tiny-model" });
  await explore.describe({ download: true });
  expect(await explore.score()).toHaveLength(3);
  expect(site.hub.requests).toEqual([]);
});
