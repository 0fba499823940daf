import { expect, test } from "./harness";
import { calls, lastCall, recordCalls } from "./harness/timeline";
import { expectStatus, openTiny } from "./pages/model";

test("without WebGPU the page uses the CPU, says why, and fetches no GPU worker", async ({ page, site }) => {
  const explore = await openTiny(page, site);
  await explore.describe({ download: true });
  await expectStatus(explore, /runs on the CPU.*no (WebGPU|graphics adapter)/);
  expect(site.host.requests.filter((request) => request.url?.includes("gpu_bg"))).toEqual([]);
});

test("WebGPU that is forced but absent offers the CPU", async ({ page, site }) => {
  const explore = await openTiny(page, site, { device: "gpu" });
  await explore.runButton.click();
  await explore.acceptDownload();
  await expect(explore.notice).toContainText(/adapter|WebGPU/);
  await explore.button("Use the CPU").click();
  await explore.acceptDownload();
  await expect(explore.device).toHaveText("CPU");
});

test("a worker that dies leaves the run on the page, and the next run starts another", async ({ page, site }) => {
  const explore = await openTiny(page, site, { threads: "1" });
  await explore.describe({ download: true });
  const text = await explore.text();
  for (const worker of page.workers()) {
    await worker.evaluate(() => {
      onmessage = () => {
        self.postMessage(JSON.stringify({ Panic: "out of memory" }));
      };
    });
  }
  await explore.runButton.click();
  await expect(explore.notice).toContainText("The engine stopped: out of memory");
  await explore.describe();
  expect(await explore.text()).toBe(text);
});

test.describe("with WebGPU", () => {
  test.use({ webgpu: true });

  test("the tiny model gives the CPU's tokens, from the same stored copy", async ({ page, site }) => {
    await recordCalls(page);
    const onCpu = await openTiny(page, site, { device: "cpu" });
    await onCpu.describe({ download: true });
    const expected = await lastCall(page, "Caption");
    site.hub.stop();

    const onGpu = await openTiny(page, site, { device: "gpu" });
    await onGpu.describe();
    await expect(onGpu.device).toContainText("WebGPU");
    const found = await lastCall(page, "Caption");
    expect([expected.device, found.device]).toEqual(["cpu", "gpu"]);
    expect(found.tokens).toHaveLength(16);
    expect(found.tokens.map((token) => token.id)).toEqual(expected.tokens.map((token) => token.id));
    for (const [index, token] of found.tokens.entries()) {
      expect(token.entropy).toBeCloseTo(expected.tokens[index].entropy, 1);
    }
  });

  test("a software adapter is passed over", async ({ page, site }) => {
    await page.addInitScript(nameAdapter, { vendor: "google", architecture: "swiftshader" });
    const explore = await openTiny(page, site);
    await explore.describe({ download: true });
    await expectStatus(explore, /runs on the CPU.*software adapter/);
  });

  test("with a hardware adapter both devices are timed, but only once", async ({ page, site }) => {
    await recordCalls(page);
    await page.addInitScript(nameAdapter, { vendor: "some", architecture: "card" });
    const explore = await openTiny(page, site);
    await explore.describe({ download: true });
    expect(new Set((await calls(page, "Pace")).map((call) => call.device))).toEqual(new Set(["cpu", "gpu"]));
    await expectStatus(explore, "is faster than");
    const { device } = await lastCall(page, "Caption");

    await page.reload();
    await (await openTiny(page, site)).describe();
    expect(await calls(page, "Pace")).toEqual([]);
    expect((await lastCall(page, "Caption")).device).toBe(device);
  });
});

/** Makes the page, but not its workers, see an adapter of this name. */
function nameAdapter(info: object): void {
  Object.defineProperty(navigator, "gpu", { value: { requestAdapter: () => Promise.resolve({ info }) } });
}
