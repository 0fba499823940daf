import { readFileSync } from "node:fs";
import path from "node:path";

import { expect, REAL_MODEL, ROOT, test } from "./harness";
import { EvaluatePage, jsonLines, textFile } from "./pages/evaluate";
import { expectUsable } from "./pages/usable";

const INSTANCES = textFile(
  "instances.json",
  JSON.stringify({
    images: [1, 2].map((id) => ({ id, file_name: `00000000000${id}.jpg` })),
    annotations: [1, 2].map((id) => ({ image_id: id, category_id: id })),
    categories: ["dog", "cat"].map((name, index) => ({ id: index + 1, name })),
  }),
);

test("the sample files give a leaderboard whose rows open to cases with pictures and graphs", async ({
  page,
  site,
}) => {
  const view = await new EvaluatePage(page, site).open("/files");
  await view.pressAndDownload("Try sample files");
  await expect(view.ranks).toHaveCount(3, { timeout: 120_000 });
  const standings = (await view.ranks.locator(".standing b").allTextContents()).map(Number);
  expect(standings).toEqual(standings.toSorted((a, b) => b - a));
  await expect(view.ranks.filter({ hasText: /against greedy, p [<=]/ })).toHaveCount(2);

  await view.leaderboard.getByLabel("Rank by").selectOption("P");
  await expect(view.ranks.first()).toContainText("one-line");
  await view.ranks.last().locator("summary").click();
  const cases = view.leaderboard.getByRole("article");
  await expect(cases).toHaveCount(4);
  await expect(cases.first().locator("mark.invented").first()).toBeVisible();
  await expect(cases.first().getByRole("img")).toHaveJSProperty("complete", true);
  const precisions = (await cases.getByText(/^P \d/).allTextContents()).map((text) => Number(text.slice(2)));
  expect(precisions).toHaveLength(4);
  expect(precisions).toEqual(precisions.toSorted((a, b) => a - b));
  await cases.first().getByRole("button", { name: "Reference and graphs" }).click();
  await expect(cases.first().locator(".graph")).toHaveCount(2);

  await expectUsable(page);
  await page.setViewportSize({ width: 360, height: 740 });
  await expectUsable(page);
});

test("a case shows the real verifier's ⟨UN⟩ values on its picture", async ({ page, site }) => {
  const view = await new EvaluatePage(page, site).open("/files", { model: REAL_MODEL });
  await view.give("Captions", jsonLines("mine.jsonl", [{ image: 2, caption: "A cat lies beside a laptop." }]));
  await view.give("COCO instances", INSTANCES);
  await view.button("Score the files").click();
  await view.ranks.locator("summary").click();
  const buffer = readFileSync(path.join(ROOT, "www/gallery/cat.jpg"));
  await view.give("Pictures", { name: "000000000002.jpg", mimeType: "image/jpeg", buffer });
  await view.pressAndDownload("Show ⟨UN⟩ values");

  const phrases = view.leaderboard.getByRole("list", { name: "⟨UN⟩ values" }).getByRole("listitem");
  await expect(phrases).toHaveText([/cat/, /laptop/], { timeout: 200_000 });
  const [cat, laptop] = (await phrases.allTextContents()).map((text) => Number(text.slice(-4)));
  expect(laptop).toBeGreaterThan(cat);
});

test("CHAIR needs no download, reports stray ids, and exports no formula", async ({ page, site }) => {
  const view = await new EvaluatePage(page, site).open("/files");
  const sheet = "\uFEFFMy captions;\r\nImage;Caption\r\n1;=A dog and a bus\r\n;\r\n2;A cat\r\n77;A horse\r\n";
  await view.give("Captions", textFile("sheet.csv", sheet));
  await expect(view.button("Score the files")).toBeDisabled();
  await view.give("COCO instances", INSTANCES);
  await view.button("Score the files").click();

  await expect(view.ranks.locator(".standing b")).toHaveText("33.3");
  await expect(view.leaderboard.locator(".file-note")).toContainText("77");
  await view.ranks.locator("summary").click();
  await expect(view.leaderboard.getByRole("article").first().locator("mark.invented")).toHaveText("bus");
  expect(await view.saved("Every item as CSV")).toContain(`"'=A dog and a bus"`);
  expect(await view.saved("Leaderboard as CSV")).toContain("0.3333");
  expect(JSON.parse(await view.saved("All as JSON"))).toMatchObject({ chair_s: 0.5, coverage: 1 });
  expect(site.hub.requests).toEqual([]);

  await view.give("Captions", textFile("broken.jsonl", '{"image": 1, "caption": "A dog"}\n{"image": 2, "cap\n'));
  await expect(page.getByText("The files have changed")).toBeVisible();
  await view.button("Score the files").click();
  await expect(view.notice).toContainText(/broken\.jsonl.*line 2/i);
  await view.button("Remove broken.jsonl").click();
  await view.button("Score the files").click();
  await expect(view.ranks).toHaveCount(1);
});
