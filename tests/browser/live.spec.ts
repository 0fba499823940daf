import { readFileSync } from "node:fs";
import path from "node:path";

import { expect, FIXTURES, test, TINY_MODEL } from "./harness";
import { Explore } from "./pages/explore";

const TINY = { model: TINY_MODEL, device: "cpu" };
const COFFEE = "#/explore?picture=coffee&method=greedy";
const PICTURE = {
  name: "mine.png",
  mimeType: "image/png",
  buffer: readFileSync(path.join(FIXTURES, "tiny-model/picture.png")),
};

test("a live run is scored, can be continued from a token, and reproduces from its link", async ({ page, site }) => {
  const explore = await Explore.open(page, site, TINY, COFFEE);
  await expect(explore.origin).toHaveText("Recording");
  await explore.setMore("Token budget", 24);
  await explore.setMore("Whole sentences", false);
  await explore.describe({ download: true });
  await expect(explore.device).toContainText("CPU");
  expect(await explore.score()).toHaveLength(3);

  const before = await explore.tokens.allTextContents();
  await explore.tokens.nth(3).click();
  await explore.starting(() => explore.inspector.locator(".alternative:enabled:not(.chosen)").first().click());
  await explore.finished();
  const after = await explore.tokens.allTextContents();
  expect(after.slice(0, 3)).toEqual(before.slice(0, 3));
  expect(after[3]).not.toBe(before[3]);

  await page.reload();
  await expect(explore.answer).toContainText("Not yet reproduced");
  await explore.button("Reproduce").click();
  await expect(explore.answer).toContainText("Identical.");
});

test("a run of another model does not reproduce", async ({ page, site }) => {
  const explore = await Explore.open(page, site, TINY, COFFEE);
  await page.goto(await explore.link());
  await explore.button("Reproduce").click();
  await explore.acceptDownload();
  await expect(explore.answer).toContainText("Differs.");
});

test("a visitor's picture invites a reference, and enters no address until shared", async ({ page, site }) => {
  const explore = await Explore.open(page, site, TINY, COFFEE);
  await expect(explore.origin).toHaveText("Recording");
  await explore.setMore("Whole sentences", false);
  await explore.hand("paste", PICTURE);
  await explore.acceptDownload();
  await explore.finished();
  await expect(explore.scoring).toContainText("Describe it yourself");

  const text = await explore.text();
  await page.getByLabel("Reference description").fill(text);
  await explore.button("Score against this").click();
  expect((await explore.score())[2]).toBeGreaterThan(90);
  expect(new URL(page.url()).hash).toBe("#/explore?picture=own");

  await explore.sharing((dialog) => expect(dialog.getByText("The picture is included")).toBeVisible());
  const link = await explore.link();
  expect(link.length).toBeLessThan(60_000);

  await explore.pick("Espresso");
  await expect(page.locator("figcaption")).toContainText("Espresso");
  await explore.pick("Your picture");
  await expect(page.getByLabel("Reference description")).toHaveValue(text);

  await page.goto(link);
  await page.reload();
  await expect(page.getByRole("figure").getByRole("img")).toHaveJSProperty("naturalWidth", 512);
  expect(await explore.text()).toBe(text);
});

test("a file that is no picture is named, and the page carries on", async ({ page, site }) => {
  const explore = await Explore.open(page, site, TINY, COFFEE);
  await expect(explore.origin).toHaveText("Recording");
  await explore.upload({ name: "notes.jpg", mimeType: "image/jpeg", buffer: Buffer.from("Buy milk.") });
  await expect(explore.notice).toContainText("Could not open notes.jpg");
  await expect(explore.origin).toHaveText("Recording");

  // Rust does not read SVG, so the browser must.
  const svg = `<svg xmlns="http://www.w3.org/2000/svg" width="9" height="9"><circle r="9"/></svg>`;
  await explore.hand("drop", { name: "dot.svg", mimeType: "image/svg+xml", buffer: Buffer.from(svg) });
  await expect(page.locator("figcaption")).toContainText("As the model sees it");
});

test("a pasted caption is checked, and keeps its words", async ({ page, site }) => {
  const explore = await Explore.open(page, site, TINY, COFFEE);
  await page.getByText("Check a caption from elsewhere").click();
  await page.getByLabel("Caption to check").fill("a red dog on a table.");
  await explore.button("Check its phrases").click();
  await explore.acceptDownload();
  await explore.finished();
  await expect(explore.answer.getByRole("heading")).toHaveText("A pasted caption");
  expect(await explore.text()).toBe("a red dog on a table.");
  await expect(explore.scoring.getByRole("list", { name: "Invented" })).toContainText("dog");

  await page.reload();
  await explore.button("Reproduce").click();
  await expect(explore.answer).toContainText("Identical.");
});

test("a recording is scored against an edited reference with the scorer alone", async ({ page, site }) => {
  const explore = await Explore.open(page, site, {}, COFFEE);
  const [precision] = await explore.score();
  await page.getByText("Reference: model-labelled").click();
  await page.getByLabel("Reference description").fill("A zebra.");
  await explore.button("Score against this").click();
  await expect(explore.consent).not.toContainText("SmolVLM");
  await explore.acceptDownload();
  await expect(explore.scoring.getByRole("list", { name: "Omitted" })).toHaveText(/^zebra/, { timeout: 120_000 });
  expect((await explore.score())[0]).toBeLessThan(precision);
  await expect(explore.device).toHaveText("No model");
});
