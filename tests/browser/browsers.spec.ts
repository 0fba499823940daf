import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import path from "node:path";

import { expect, test } from "@playwright/test";

import { FIXTURES, REAL_MODEL, setting, Site, TINY_MODEL } from "./harness/site";
import { unattended, type Visitor } from "./harness/unattended";

async function mainJob({ find, click, dropPhoto, download, run }: Visitor) {
  await find("button.run");
  // The first visit reloads itself, for threads.
  if (!crossOriginIsolated) await new Promise((resolve) => setTimeout(resolve, 10_000));
  await download();
  await click("button.run");
  await run();
  await click("button[aria-label='To the end']");
  await find(".narration", "kept in");
  const score = [...document.querySelectorAll(".figures .value")].map((figure) => Number(figure.textContent));
  const link = location.href;

  await dropPhoto();
  await find("figcaption", "As the model sees it");
  await run();
  await click("button[aria-label='To the end']");
  await find(".narration", "kept in");
  const ownText = (await find(".transcript")).textContent;
  return { score, link, ownText, device: (await find(".device")).textContent, isolated: crossOriginIsolated };
}

async function oneRun({ find, click, download, run }: Visitor) {
  await download();
  await click("button.run");
  await run();
  return { link: location.href, device: (await find(".device")).textContent };
}

/** What the command line says of a link, when it runs the model in this folder on the CPU. */
function verdictOn(link: string, model: string): string {
  const links = test.info().outputPath("links.txt");
  writeFileSync(links, link);
  const encoder = path.join(setting("DOUBLETAKE_TEST_MODELS"), "all-MiniLM-L6-v2");
  const env = { ...process.env, DOUBLETAKE_TEXT_ENCODER: encoder };
  const check = ["link", "--check", links, "--json", "--model", model];
  const printed = execFileSync(setting("DOUBLETAKE_CLI"), check, { env }).toString();
  return (JSON.parse(printed) as { items: { verdict: string }[] }).items[0].verdict;
}

for (const browser of ["Firefox", "WebKit"] as const) {
  test(`${browser} captions and scores with the real model, and gives the command line's bits`, async () => {
    test.skip(!process.env[browser.toUpperCase()], `${browser} is not installed`);
    const site = await new Site(false).start();
    const url = site.url({}, "#/explore?picture=coffee&method=reverse&load=1");
    const photo = readFileSync(path.join(FIXTURES, "goldens/rocket.png"));
    const visit = await unattended(browser, site, { url, photo, script: mainJob }).finally(() => {
      site.stop();
    });
    expect(visit.isolated).toBe(true);
    expect(visit.score.filter((figure) => figure > 0)).toHaveLength(3);
    expect(visit.ownText).toMatch(/rocket|launch/);
    expect(verdictOn(visit.link, path.join(setting("DOUBLETAKE_TEST_MODELS"), REAL_MODEL))).toMatch(
      // A machine with a real GPU may choose it.
      visit.device.includes("CPU") ? /identical/ : /identical|consistent/,
    );
  });
}

test("Firefox runs the tiny model on WebGPU, and gives the CPU's tokens", async () => {
  test.skip(!process.env.FIREFOX, "Firefox is not installed");
  const site = await new Site(true).start();
  const url = site.url({ model: TINY_MODEL, device: "gpu" }, "#/explore?picture=coffee&method=greedy&load=1");
  const visit = await unattended("Firefox", site, { url, script: oneRun }).finally(() => {
    site.stop();
  });
  expect(visit.device).toContain("WebGPU");
  expect(verdictOn(visit.link, path.join(FIXTURES, "tiny-model"))).toMatch(/identical|consistent/);
});
