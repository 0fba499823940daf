import path from "node:path";

import { expect, FIXTURES, test, TINY_MODEL } from "./harness";
import { withBrowser } from "./harness/browser";
import { Compare } from "./pages/compare";
import { Explore } from "./pages/explore";
import { recorded, siteFile } from "./pages/recorded";

const TINY = { model: TINY_MODEL, device: "cpu" };

test("recordings are compared with no download: where they part, their figures and a sweep", async ({ page, site }) => {
  const compare = await Compare.open(page, site, "picture=dogs&a=greedy&b=vcd&c=greedy");
  await expect(compare.origins).toHaveText(["Recording", "Recording", "Recording"]);
  await expect(compare.column("A").locator(".parts")).toHaveText(["≠ B", "= C"]);
  await expect(compare.column("B").locator(".parts")).toHaveText(["≠ A C"]);
  const [a, b] = (await compare.texts()).map((text) => text.match(/\w+|[^\w ]/g) ?? []);
  const shared = a.slice(
    0,
    a.findIndex((word, place) => word !== b[place]),
  );
  expect((await compare.column("B").locator(".common").allTextContents()).join("")).toBe(shared.join(""));

  const runs = ["greedy", "vcd", "greedy"].map((method) => recorded(`dogs/${method}`));
  await expect(compare.row("F")).toHaveText(runs.map(({ score }) => (100 * score.f).toFixed(0)));
  await expect(compare.row("Steps")).toHaveText(runs.map(({ events }) => String(events.at(-1)?.end?.decoder_steps)));
  await expect(compare.row("Time")).toHaveText([/^≈/, /^≈/, /^≈/]);

  await expect(compare.sweep.locator(".on-curve .label").first()).toContainText("τ 1");
  await compare.button("Sweep temperature").click();
  await expect(compare.sweep.locator(".on-curve .label").last()).toContainText("T 1.2");
  await compare.button("By verifier").click();
  await expect(compare.sweep).toContainText("phrases kept");
  expect(site.hub.requests).toEqual([]);
});

test("there are two to four settings, and Back and reload keep them", async ({ page, site }) => {
  const compare = await Compare.open(page, site, "picture=cat&a=greedy&b=reverse&b.base=sid");
  const names = page.locator(".column h2");
  await expect(names).toHaveText([/Greedy/, /Rewinding over SID/]);
  await expect(compare.button("Remove setting A")).toBeHidden();
  for (const count of [3, 4]) {
    await compare.button("Add a setting").click();
    await expect(compare.captions).toHaveCount(count);
    await compare.idle();
  }
  await expect(compare.button("Add a setting")).toBeDisabled();
  await compare.column("D").getByLabel("Method").selectOption("memvr");
  await expect(page).toHaveURL(/d=memvr/);
  await compare.button("Remove setting A").click();
  await expect(page).toHaveURL(/c=memvr/);
  const texts = await compare.texts();

  await page.reload();
  await expect(names).toHaveText([/Rewinding over SID/, /VCD/, /MemVR/]);
  expect(await compare.texts()).toEqual(texts);
  await page.goBack();
  await expect(names).toHaveText([/Greedy/, /Rewinding over SID/, /VCD/, /MemVR/]);

  await compare.column("D").getByRole("button", { name: "Open in Explore" }).click();
  await expect(page).toHaveURL(/#\/explore\?picture=cat&method=memvr/);
  await page.goto(site.url({}, "#/compare?picture=cat&a=greedy&b=reverse&b.tau=7"));
  await expect(compare.notice).toContainText("tau must be a number from 0 to 1");
  await expect(compare.captions).toHaveCount(0);
});

test.describe(() => {
  // The service worker would answer before the stand-in file does.
  test.use({ serviceWorkers: "block" });

  test("the map and what it concludes come from the results file", async ({ page, site }) => {
    const map = JSON.parse(siteFile("map.json").toString()) as {
      pictures: number;
      points: { settings: { method: string }; figures: { versus_first: object | null }[] }[];
    };
    const effects: Record<string, object | undefined> = { vcd: { value: -0.1, p: 0 }, dola: { value: 0.1, p: 0 } };
    for (const { settings, figures } of map.points) {
      for (const { versus_first } of figures) Object.assign(versus_first ?? {}, effects[settings.method] ?? { p: 0.5 });
    }
    await page.route("**/map.json", (route) => route.fulfill({ json: { ...map, pictures: 77 } }));
    const compare = await Compare.open(page, site);
    await expect(compare.map.getByRole("heading")).toHaveText("The trade-off on 77 pictures");
    await expect(compare.map.locator("circle")).toHaveCount(map.points.length);
    await expect(compare.findings.locator(".summary")).toHaveText(
      /^Fewer .*: VCD[^:]*\. No clear drop in inventions for a model this small: .*LEAD.*\. More .*: DoLa\. $/,
    );
  });
});

test("live runs of a gallery picture stay in the address, and a cut one says so", async ({ page, site }) => {
  const compare = await Compare.open(page, site, "picture=coffee&a=greedy&b=sid", TINY);
  await page.getByLabel("Prompt").fill("What is here?");
  await page.getByLabel("Token budget").fill("16");
  await compare.button("Run all on this device").click();
  await new Explore(page).acceptDownload();
  await compare.ranLive(2);
  await expect(compare.row("Time")).toHaveText([/^\d/, /^\d/]);
  await compare.column("B").getByLabel("Method").selectOption("lead");
  await expect(compare.column("B").getByRole("heading")).toContainText("LEAD");
  await compare.ranLive(2);
  const [texts, scores] = [await compare.texts(), await compare.row("F").allTextContents()];

  await page.reload();
  await expect(compare.origins).toHaveText(["Shared run", "Shared run"]);
  await expect(page.locator(".conditions")).toContainText("“What is here?”");
  expect([await compare.texts(), await compare.row("F").allTextContents()]).toEqual([texts, scores]);
  await page.goto(page.url().replace(/&b\.seconds.*/, ""));
  await expect(compare.notice).toContainText("cut short");
  await expect(compare.captions).toHaveCount(0);
});

test("a visitor's picture is swept and scored, and enters only a shared address", async ({ page, site }) => {
  const compare = await Compare.open(page, site, "picture=coffee&a=greedy&b=sid&sweep=temperature", TINY);
  await page.getByLabel("Token budget").fill("24");
  await page.getByLabel("Open a picture").setInputFiles(path.join(FIXTURES, "tiny-model/picture.png"));
  await new Explore(page).acceptDownload();
  await compare.ranLive(2);
  await expect(compare.row("F")).toHaveText(["–", "–"]);
  await compare.button("Sweep on this device").click();
  await expect(compare.sweep.locator(".on-curve .label").last()).toContainText("1.3", { timeout: 200_000 });
  await expect(compare.sweep).toContainText("phrases kept");

  await compare.idle();
  await page.getByLabel("Describe it").fill("A dog on a table.");
  await compare.button("Score against this").click();
  await expect(compare.sweep).toContainText("100 − precision");
  await expect(compare.row("F")).toHaveText([/^\d+$/, /^\d+$/]);
  expect(new URL(page.url()).hash).toBe("#/compare?sweep=temperature&picture=own&a=greedy&b=sid");

  const [link, texts] = [await compare.link(), await compare.texts()];
  await withBrowser({}, async (fresh) => {
    const receiver = new Compare(fresh.pages()[0]);
    await receiver.page.goto(link);
    await expect(receiver.origins).toHaveText(["Shared run", "Shared run"]);
    expect(await receiver.texts()).toEqual(texts);
    await expect(receiver.sweep.locator(".on-curve")).toHaveCount(await compare.sweep.locator(".on-curve").count());
    await expect(receiver.page.getByRole("figure").getByRole("img")).toHaveJSProperty("naturalWidth", 512);
    await expect(receiver.page).toHaveURL(/picture=own/);
  });
});

test("a teacher can hide parts of a comparison", async ({ page, site }) => {
  const compare = await Compare.open(page, site, "picture=cat&hide=controls,charts,probes&embed=1");
  await expect(compare.captions).toHaveCount(3);
  await expect(page.getByRole("combobox")).toHaveCount(0);
  for (const part of [".masthead", ".tradeoffs", ".probes"]) await expect(page.locator(part)).toBeHidden();
});
